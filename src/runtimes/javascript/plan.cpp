#include "javascript/plan.h"

#include <algorithm>

namespace jitscope::javascript {
namespace {

using Kind = Plan::Kind;

// With the insertion's length, this lets prelude.js take it out of a function's text again. The space keeps a
// division sign before it from starting a line comment.
constexpr std::string_view kMark = " /*jitscope:";

std::string text_of(Kind kind, bool suspends, uint32_t id) {
  const auto with_id = [id](const char* start, const char* end) { return start + std::to_string(id) + end; };
  const auto enter = [&] {
    return suspends ? with_id("const $jitscopeCall=$jitscopeBegin(", ");try{")
                    : with_id("$jitscopeEnter(", ");try{");
  };
  const auto leave = [&] {
    return suspends ? "}finally{$jitscopeCall.suspend()}" : with_id("}finally{$jitscopeLeave(", ")}");
  };
  switch (kind) {
    case Kind::enter: return ';' + enter();
    case Kind::leave: return leave();
    case Kind::enter_arrow: return '{' + enter() + "return ";
    case Kind::leave_arrow: return leave() + '}';
    case Kind::suspend: return "$jitscopeCall.suspend(";
    case Kind::resume: return "$jitscopeCall.resume(";
    case Kind::close: return ")";
    case Kind::close_twice: return "))";
    case Kind::semicolon: return ";";
    case Kind::resume_block: return "$jitscopeCall.resume();";
    case Kind::suspend_sequence: return "$jitscopeCall.suspend((";
    case Kind::start_try: return "try{";
    case Kind::finally_resume: return "}finally{$jitscopeCall.resume()}";
    case Kind::iteration_start: return "try{$jitscopeCall.resume();";
    case Kind::iteration_end: return "}finally{$jitscopeCall.suspend()}";
  }
  return {};
}

// A counter is two 32-bit halves, since a wider number would be allocated on the heap in code that is not
// optimised.
std::string counting_text_of(Kind kind, uint32_t id, uint32_t counters) {
  const auto increment = [](uint32_t half) { return "++$jitscopeCounts[" + std::to_string(half) + ']'; };
  const auto count = [&] {
    return id < counters ? increment(2 * id) + "||" + increment(2 * id + 1) + ';'
                         : "$jitscopeEnter(" + std::to_string(id) + ");";
  };
  switch (kind) {
    case Kind::enter: return ';' + count();
    case Kind::enter_arrow: return '{' + count() + "return ";
    case Kind::leave_arrow: return "}";
    default: return {};
  }
}

}  // namespace

std::u16string Plan::apply(std::u16string_view source, std::span<const uint32_t> ids,
                           std::optional<uint32_t> counters) const {
  constexpr size_t kUsualInsertion = 48;
  std::u16string result;
  result.reserve(source.size() + edits.size() * kUsualInsertion);
  size_t copied = 0;
  for (const Edit& edit : edits) {
    const uint32_t id = ids[edit.function];
    if (id == 0) continue;
    const std::string text = counters ? counting_text_of(edit.kind, id, *counters)
                                      : text_of(edit.kind, functions[edit.function].suspends, id);
    if (text.empty()) continue;
    result.append(source.substr(copied, edit.position - copied));
    copied = edit.position;
    result.append(insertion_of(text));
  }
  return result.append(source.substr(copied));
}

std::u16string insertion_of(std::string_view text) {
  const std::string marked = std::string(kMark).append(std::to_string(text.size())).append("*/").append(text);
  return {marked.begin(), marked.end()};
}

uint32_t insertion_size_at(std::u16string_view text) {
  if (text.size() < kMark.size() || !std::equal(kMark.begin(), kMark.end(), text.begin())) return 0;
  uint32_t size = 0;
  size_t end = kMark.size();
  for (; end < text.size() && text[end] != '*'; ++end) size = size * 10 + (text[end] - '0');
  return end + std::string_view("*/").size() + size;
}

std::u16string without_insertions(std::u16string_view text) {
  std::u16string result;
  result.reserve(text.size());
  for (size_t at = 0; at < text.size();) {
    const uint32_t inserted = text[at] == ' ' ? insertion_size_at(text.substr(at)) : 0;
    if (inserted == 0) result.push_back(text[at]);
    at += std::max(inserted, 1U);
  }
  return result;
}

bool clashes_with_hooks(std::u16string_view source) {
  constexpr std::u16string_view kName = u"jitscope";
  for (size_t at = 0; (at = source.find(kName, at + 1)) != std::u16string_view::npos;) {
    if (source[at - 1] == '$' || source[at - 1] == '*') return true;
  }
  return false;
}

}  // namespace jitscope::javascript
