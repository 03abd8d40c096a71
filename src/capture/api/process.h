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

// Returns null unless the process has joined a recorder. The emitter is never freed.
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
