// Package job runs an application as if the caller of this command had started it: with the caller's ignored signals,
// signal mask and limits, and with the signals that are sent to this process.
package job
