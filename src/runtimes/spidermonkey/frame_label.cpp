#include "spidermonkey/frame_label.h"

#include <charconv>
#include <jitscope/jitscope.hpp>

#include "common/class_outline.h"
#include "spidermonkey/script_classes.h"

namespace jitscope::spidermonkey {
namespace {

constexpr size_t kNone = std::string_view::npos;

// Removes ":NUMBER" from the end.
std::optional<uint32_t> take_number(std::string_view& text) {
  const size_t colon = text.rfind(':');
  if (colon == kNone) return std::nullopt;
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data() + colon + 1, text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  text = text.substr(0, colon);
  return number;
}

// The engine makes names up: "outer/inner" for a function in another, with "<" at the end if it is only part
// of what was assigned.
std::string_view own_name(std::string_view name) {
  if (!name.ends_with(']')) name.remove_prefix(name.rfind('/') + 1);
  return name.empty() || name.ends_with('<') ? "(anonymous)" : name;
}

}  // namespace

FrameLabel::FrameLabel(std::string_view label) {
  std::string_view name = "(anonymous)";
  std::string_view file = label;
  if (const size_t open = label.find(" ("); open != kNone && label.ends_with(')')) {
    name = own_name(label.substr(0, open));
    file = label.substr(open + 2, label.size() - open - 3);
  }
  const auto last = take_number(file);
  const auto before_last = last ? take_number(file) : std::nullopt;
  if (before_last) {
    function_.line = *before_last;
    function_.column = *last + 1;
  } else if (label.ends_with(')') && file.size() + 1 < label.size() && (last || file == "in wasm")) {
    is_builtin_ = !last;  // WebAssembly, where the number is an offset in the module.
  } else {
    name = "(top level)";
    file = label;
    function_.line = function_.column = 1;
  }
  is_builtin_ = is_builtin_ || file == "self-hosted";

  TextWriter writer(name_);
  constexpr std::string_view kPrototype = ".prototype.";
  const std::string_view class_name = before_last && !is_builtin_ ? class_at(file, *before_last, *last) : "";
  if (const auto place = runtimes::place_for_class(name, class_name)) {
    name = (writer << name.substr(0, *place) << class_name << "." << name.substr(*place)).text();
  } else if (const size_t middle = name.find(kPrototype); middle != kNone) {
    name = (writer << name.substr(0, middle) << "." << name.substr(middle + kPrototype.size())).text();
  }
  function_.name = text(name);
  function_.file = text(runtimes::path_of_url(file, file_));
}

std::optional<Bailout> parse_bailout(std::string_view details) {
  constexpr std::string_view kLine = " on line ";
  constexpr std::string_view kFile = " of ";
  const size_t line = details.find(kLine);
  const size_t file = details.find(kFile, line);
  if (file == kNone) return std::nullopt;
  Bailout bailout{details.substr(0, details.find(' ')), details.substr(file + kFile.size())};
  std::from_chars(details.data() + line + kLine.size(), details.data() + details.size(), bailout.line);
  take_number(bailout.file);
  return bailout;
}

}  // namespace jitscope::spidermonkey
