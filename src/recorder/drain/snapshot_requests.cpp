#include "recorder/drain/snapshot_requests.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/clock.h"

namespace jitscope::recorder {
namespace {

constexpr const char* kEndedFirst = "the program or its recording ended before the snapshot did";

}  // namespace

SnapshotRequests::SnapshotRequests(std::list<ProcessStream>& streams, std::optional<Nanos> interval)
    : streams_(streams), interval_(interval) {}

// The interval counts from the end of the last one, so that the program gets to run however slow they are.
void SnapshotRequests::ask_if_due() {
  if (!interval_) return;
  const Nanos time = now();
  const auto is_busy = [](const ProcessStream& stream) { return stream.snapshots().is_busy; };
  if (idle_since_ == 0 || std::any_of(streams_.begin(), streams_.end(), is_busy)) idle_since_ = time;
  if (time - idle_since_ < *interval_) return;
  idle_since_ = time;
  for (ProcessStream& stream : streams_) stream.request_snapshot();
}

Nanos SnapshotRequests::next_due(bool is_sampling) const {
  constexpr Nanos kFlushPollInterval = 10 * kMillisecond;
  const auto awaits_flush = [](const Caller& caller) { return caller.reply.has_value(); };
  if (std::any_of(callers_.begin(), callers_.end(), awaits_flush)) return now() + kFlushPollInterval;
  return is_sampling && interval_ && idle_since_ != 0 ? idle_since_ + *interval_ : UINT64_MAX;
}

void SnapshotRequests::ask(pid_t pid, Descriptor caller) {
  const bool is_recorded = std::any_of(streams_.begin(), streams_.end(),
                                       [&](const ProcessStream& stream) { return stream.pid() == pid; });
  Caller& waiting = callers_.emplace_back(Caller{std::move(caller)});
  for (ProcessStream& stream : streams_) {
    if ((!is_recorded || stream.pid() == pid) && stream.request_snapshot())
      waiting.before[stream.pid()] = stream.snapshots();
  }
}

std::optional<capture::Reply> SnapshotRequests::reply_for(const Caller& caller,
                                                          const OutputThread& output) const {
  if (caller.before.empty())
    return capture::Reply{false, "no runtime there can make a heap snapshot, or it has not started yet"};
  capture::Reply reply{false, kEndedFirst};
  for (const ProcessStream& stream : streams_) {
    const auto asked = caller.before.find(stream.pid());
    if (asked == caller.before.end()) continue;
    const SnapshotProgress& progress = stream.snapshots();
    if (progress.is_busy) return std::nullopt;
    if (progress.failed > asked->second.failed)
      return capture::Reply{
          false, fmt::format("process {} made no snapshot: {}", stream.pid(), progress.last_failure)};
    if (progress.made > asked->second.made) reply = {true, output.file_name()};
  }
  return reply;
}

void SnapshotRequests::answer(OutputThread& output) {
  callers_.remove_if([&](Caller& caller) {
    if (!caller.reply) {
      auto reply = reply_for(caller, output);
      if (!reply) return false;
      caller.flush = output.flush();
      caller.reply = std::move(reply);
    }
    if (!output.has_flushed(caller.flush)) return false;
    capture::send_message(caller.socket, *caller.reply);
    return true;
  });
}

void SnapshotRequests::answer_last(const OutputThread& output) {
  for (const Caller& caller : std::exchange(callers_, {})) {
    const auto reply =
        caller.reply && output.has_flushed(caller.flush) ? caller.reply : reply_for(caller, output);
    capture::send_message(caller.socket, reply.value_or(capture::Reply{false, kEndedFirst}));
  }
}

}  // namespace jitscope::recorder
