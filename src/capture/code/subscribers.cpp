#include "capture/code/subscribers.h"

#include <algorithm>
#include <jitscope/jitscope.hpp>

#include "base/immortal.h"
#include "format/position_table.h"

namespace jitscope::capture {
namespace {

jitscope_function function_of(const format::Function& function) {
  return {text(function.name), text(function.file), function.line, function.column};
}

class Subscriber final : public CodeListener {
 public:
  Subscriber(jitscope_code_callback callback, void* context) : callback_(callback), context_(context) {}

  bool is(jitscope_code_callback callback, void* context) const {
    return callback_ == callback && context_ == context;
  }

  bool on_added(const AddedCode& added) override {
    const format::CodeAdded& record = added.record;
    std::vector<jitscope_position> positions;
    for (const format::Position& position : format::unpack_positions(record.positions)) {
      positions.push_back({position.offset, position.line, position.column, position.inlined_call});
    }
    std::vector<jitscope_inlined_call> calls;
    calls.reserve(record.inlined_calls.size());
    for (const format::InlinedCall& call : record.inlined_calls) {
      calls.push_back({function_of(call.callee), call.callee_code, call.caller, call.line, call.column});
    }
    const jitscope_code code{.struct_size = sizeof code,
                             .start = record.start,
                             .size = record.size,
                             .kind = static_cast<jitscope_code_kind>(record.kind),
                             .tier = text(record.tier),
                             .function = function_of(record.function),
                             .positions = positions.data(),
                             .position_count = positions.size(),
                             .inlined_calls = calls.data(),
                             .inlined_call_count = calls.size(),
                             .user_data = added.user_data};
    return tell({.type = JITSCOPE_EVENT_ADDED,
                 .existing = record.existing ? 1 : 0,
                 .start = record.start,
                 .size = record.size,
                 .code = &code});
  }

  bool on_moved(const format::CodeMoved& move, const KeptCode* /*code*/) override {
    return tell({.type = JITSCOPE_EVENT_MOVED, .start = move.from, .size = move.size, .to = move.to});
  }

  bool on_removed(const format::CodeRemoved& range) override {
    return tell({.type = JITSCOPE_EVENT_REMOVED, .start = range.start, .size = range.size});
  }

 private:
  bool tell(jitscope_code_event event) const {
    event.struct_size = sizeof event;
    callback_(context_, &event);
    return true;
  }

  jitscope_code_callback callback_;
  void* context_;
};

// Guarded by the lock of CodeEvents.
constinit Immortal<std::vector<std::unique_ptr<Subscriber>>> subscribers;

auto find_subscriber(jitscope_code_callback callback, void* context) {
  return std::find_if(subscribers->begin(), subscribers->end(),
                      [&](const auto& subscriber) { return subscriber->is(callback, context); });
}

}  // namespace

jitscope_status subscribe(CodeEvents& events, jitscope_code_callback callback, void* context, bool replay) {
  if (find_subscriber(callback, context) != subscribers->end()) return JITSCOPE_BUSY;
  subscribers->reserve(subscribers->size() + 1);
  auto subscriber = std::make_unique<Subscriber>(callback, context);
  events.add_listener(*subscriber, {.replay = replay, .survives_fork = true});
  subscribers->push_back(std::move(subscriber));
  return JITSCOPE_OK;
}

jitscope_status unsubscribe(CodeEvents& events, jitscope_code_callback callback, void* context) {
  const auto subscriber = find_subscriber(callback, context);
  if (subscriber == subscribers->end()) return JITSCOPE_NOT_FOUND;
  events.remove_listener(**subscriber);
  subscribers->erase(subscriber);
  return JITSCOPE_OK;
}

}  // namespace jitscope::capture
