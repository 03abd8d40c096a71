#include "capture/transport/foreign_frame_rules.h"

#include "capture/code/code_events.h"
#include "capture/code/live_code.h"

namespace jitscope::capture {

bool receive_frame_rules(const Descriptor& socket) {
  const auto message = receive_message<ForeignFrameRules>(socket);
  if (!message) return false;
  const CodeEvents lock;
  for (const ForeignFrameRules::Code& code : message->code) {
    std::vector<jitscope_frame_rule> rules;
    rules.reserve(code.rules.size());
    for (const auto& [offset, uses_fp, return_address, saved_fp] : code.rules)
      rules.push_back({offset, uses_fp, return_address, saved_fp});
    if (code.start + code.size > code.start) live_code->frame_rules.set(code.start, code.size, rules);
  }
  return true;
}

}  // namespace jitscope::capture
