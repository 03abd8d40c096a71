#include "analysis/model/profile.h"

#include <algorithm>

#include "analysis/model/text.h"

namespace jitscope::analysis {

TextId Profile::add_text(std::string_view text) { return texts.intern(valid_utf8(text)); }

FunctionId Profile::add_function(const Function& function) {
  return functions.intern(
      {valid_utf8(function.name), valid_utf8(function.file), function.line, function.column, function.kind});
}

FrameId Profile::add_frame(const symbols::Frame& frame) {
  return frames.intern({add_function(frame.function), add_text(frame.place.file), frame.place.line,
                        add_text(frame.tier), frame.inlined});
}

void Profile::add_warning(const std::string& message) {
  if (std::find(warnings.begin(), warnings.end(), message) == warnings.end()) warnings.push_back(message);
}

void Profile::add_rule(const format::SymbolRule& rule) {
  const auto is_same = [&](const format::SymbolRule& known) { return known.fields() == rule.fields(); };
  if (std::none_of(rules.begin(), rules.end(), is_same)) rules.push_back(rule);
}

}  // namespace jitscope::analysis
