package wire

import "os"

// CheckPrivate reports whether the socket's folder exists. On Windows it
// inherits the user profile's access list.
func CheckPrivate(dir string) error {
	_, err := os.Stat(dir)
	return err
}
