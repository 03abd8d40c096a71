#pragma once

// The process-wide state that the API's source files share.

#include <jitscope/jitscope.h>

#include "capture/session/emitter.h"
#include "capture/transport/protocol.h"
#include "format/records.h"

namespace jitscope::api {

// Whether another release of the library was loaded first. This copy then starts no output.
bool has_other_release();

// Joins the `jitscope record` that started this process, if there is one.
jitscope_status join_recorder();
bool is_under_recorder();

// Makes the next join_recorder() join the recorder behind `socket`, which has attached to the running
// process. `on_end` is called when that recording has ended. Returns false if the process is being recorded.
bool invite(const capture::SessionSettings& settings, Descriptor socket, void (*on_end)());

// Undoes invite(), and frees the emitter. No thread of the library may still be using that.
void leave_recorder();

// Starts the thread that calls the snapshot hook, if one was set before this recording.
void resume_snapshots();

// Waits until that thread has ended. The recording must have ended.
void await_end_of_snapshots();

// Returns null unless the process has joined a recorder. An ActiveEmitter keeps the emitter alive.
capture::Emitter* recorders_emitter();

// Null unless the process is being recorded by `jitscope record`.
const capture::SessionSettings* recorders_settings();

// Describes the process, with the runtime's name and version from jitscope_attach.
format::Process describe_process();

void start_outputs_named_in_environment();

void watch_for_forks();
void forget_recorder_after_fork();
void forget_outputs_after_fork();
void forget_watcher_calls_after_fork();

}  // namespace jitscope::api
