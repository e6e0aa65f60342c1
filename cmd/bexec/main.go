// Command bexec gives a script hands and eyes in a real browser.
package main

import (
	"os"

	"bexec/internal/commands"
)

func main() { os.Exit(commands.Main(os.Args[1:])) }
