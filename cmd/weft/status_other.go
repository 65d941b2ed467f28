//go:build !unix

package main

import "os"

func shellStatus(state *os.ProcessState) int { return state.ExitCode() }
