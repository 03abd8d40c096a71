#include "dart/code/code_lines.h"

#include <algorithm>
#include <array>
#include <climits>
#include <jitscope/jitscope.hpp>

#include "dart/code/compilation.h"

namespace jitscope::dart {
namespace {

// One of the VM's inlined calls.
struct Frame {
  const ReadFunction* function;
  uint32_t number;                         // Among ours.
  std::optional<jitscope_position> place;  // A forwarder has no frame, and all its code is at its call.
};

ReadSource best_source() {
  NotedSource noted = take_noted_source();
  if (noted.map.ranges.empty()) {
    ReadSource source = read_observed_source();
    drop_guessed_calls(source.map, read_observed_bytes());
    return source;
  }
  ReadSource source{std::move(noted.map)};
  for (const void* function : noted.functions) source.functions.push_back(read_function(function));
  return source;
}

}  // namespace

CodeLines::CodeLines(const ReadFunction& function) {
  const ReadSource source = best_source();
  const CodeSourceMap& map = source.map;
  is_glue_ = function.is_forwarder && std::ranges::none_of(source.functions, [&](const ReadFunction& callee) {
               return !callee.is_forwarder && callee.name == function.name;
             });
  const auto position_of = [](const Frame& frame, int32_t token) {
    if (frame.place) return *frame.place;
    const auto [line, column] = locate(*frame.function, token);
    return jitscope_position{0, line, column, frame.number};
  };

  std::vector<Frame> frames = {{&function, 0}};
  for (const CodeSourceMap::Call& call : map.calls) {
    const ReadFunction& callee = source.functions[call.function];
    const jitscope_position site = position_of(frames[call.caller], call.token);
    if (callee.is_forwarder) {
      frames.push_back({&callee, site.inlined_call, site});
    } else if (frames[call.caller].function->is_forwarder && function.is_forwarder &&
               site.inlined_call == 0 && callee.name == function.name) {
      frames.push_back({&callee, 0});  // The code already has the name of its target.
    } else {
      calls_.push_back(
          {.callee = keep(callee), .caller = site.inlined_call, .line = site.line, .column = site.column});
      frames.push_back({&callee, static_cast<uint32_t>(calls_.size())});
    }
  }

  const CodeSourceMap::Range* last = nullptr;
  for (const CodeSourceMap::Range& range : map.ranges) {
    if (last != nullptr && last->call == range.call && last->token == range.token) continue;
    last = &range;
    jitscope_position position = position_of(frames[range.call], range.token);
    position.offset = range.offset;
    position.column = 0;
    if (positions_.empty() || positions_.back().line != position.line ||
        positions_.back().inlined_call != position.inlined_call)
      positions_.push_back(position);
  }
}

jitscope_function CodeLines::keep(const ReadFunction& function) {
  std::array<char, PATH_MAX> path;
  jitscope_function kept = describe(function, path);
  kept.file = text(paths_.emplace_back(kept.file.data, kept.file.size));
  return kept;
}

void CodeLines::add_to(jitscope_code& code) const {
  code.positions = positions_.data();
  code.position_count = positions_.size();
  code.inlined_calls = calls_.data();
  code.inlined_call_count = calls_.size();
}

}  // namespace jitscope::dart
