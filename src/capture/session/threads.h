#pragma once

// Starts helper threads, which are the threads that we add to the program, and tells them apart from the
// program's own threads.

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"

namespace jitscope::capture {

// Whether a helper shares the program's descriptor table. With its own table, our descriptors take none of
// the program's numbers, stay open if the program closes all of its own, and do not leak into its children.
enum class Descriptors { shared, own };

// Starts a detached thread with all signals blocked. On success, the thread owns the descriptor `given`,
// unless that is -1. Returns an errno, or 0.
int start_helper(const char* name, Descriptors descriptors, int given, std::function<void()> body);

SIGNAL_SAFE bool is_helper_thread();

// Whether the calling thread is a helper that did get a table of its own.
bool has_own_descriptors();

// Whether the program is built with ThreadSanitizer, which cannot see how our library synchronises.
bool has_thread_sanitizer();

// Whether the calling thread is inside start_helper.
bool is_starting_helper();

// Sorted; nothing if /proc cannot be read.
std::optional<std::vector<pid_t>> list_program_threads();

// Whether all of the program's threads have ended, so that only helpers keep the process alive. Each helper
// must then end too.
bool have_all_ended(const std::vector<pid_t>& tids);
bool has_program_ended();

// The CPU time of the process, less that of its helpers.
Nanos program_cpu();

// The content of /proc/self/task/TID/NAME, or "".
std::string read_task_file(pid_t tid, const char* name);

void forget_helpers_after_fork();

}  // namespace jitscope::capture
