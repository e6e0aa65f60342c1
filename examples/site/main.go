// Command site serves the little shop that the examples run against.
//
// With no arguments it serves http://127.0.0.1:8000 until it is interrupted.
// Given a command, it picks a free port, runs the command with DEMO_URL set,
// and exits as the command did.
package main

import (
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
)

func main() {
	log.SetFlags(0)
	command, address := os.Args[1:], "127.0.0.1:8000"
	if len(command) > 0 {
		address = "127.0.0.1:0"
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		log.Fatal(err)
	}
	url := "http://" + listener.Addr().String()
	if len(command) == 0 {
		fmt.Println("Serving", url)
		log.Fatal(http.Serve(listener, shop()))
	}
	go func() { log.Fatal(http.Serve(listener, shop())) }()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdin, os.Stdout, os.Stderr, append(os.Environ(), "DEMO_URL="+url)
	err = cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		os.Exit(exit.ExitCode())
	} else if err != nil {
		log.Fatal(err)
	}
}
