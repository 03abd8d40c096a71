#pragma once

namespace jitscope::runtimes {

// Waits until each other thread of the process has ended, has been seen in a system call, or has run for a
// while. No thread is then still inside a short run of instructions that it had entered before the call.
// It sends no signal, so it interrupts no system call. Returns false if that takes seconds, or without /proc.
bool wait_for_grace_period();

}  // namespace jitscope::runtimes
