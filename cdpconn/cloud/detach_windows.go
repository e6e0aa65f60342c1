package cloud

// detach has nothing to do: a process outlives its parent.
func detach() {}
