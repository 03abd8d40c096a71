#include "spidermonkey/frames/frame_label.h"

#include <charconv>
#include <jitscope/jitscope.hpp>

#include "common/class_outline.h"
#include "spidermonkey/frames/known_scripts.h"

namespace jitscope::spidermonkey {
namespace {

// Removes ":NUMBER" from the end.
std::optional<uint32_t> take_number(std::string_view& text) {
  const size_t colon = text.rfind(':');
  if (colon == std::string::npos) return std::nullopt;
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data() + colon + 1, text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  text = text.substr(0, colon);
  return number;
}

// The engine makes names up: "outer/inner" for a function in another, with "<" at the end if it is only part
// of what was assigned.
std::string_view own_name(std::string_view name, const KnownScript* script) {
  const std::string_view key = name.substr(name.starts_with("get ") || name.starts_with("set ") ? 4 : 0);
  if (script != nullptr && script->has_quoted_name(key)) return name;
  if (!name.ends_with(']')) name.remove_prefix(name.rfind('/') + 1);
  return name.empty() || name.ends_with('<') ? "(anonymous)" : name;
}

// Where the name ends in "NAME (FILE", of which both parts can have " (" in them.
size_t end_of_name(std::string_view text) {
  for (size_t open = 0; (open = text.find(" (", open)) != std::string::npos; ++open) {
    if (KnownScript::find(text.substr(open + 2)) != nullptr) return open;
  }
  // Code from `eval` has no script that we know. Brackets in a path usually match.
  size_t depth = 0;
  for (size_t at = text.size(); at-- > 1;) {
    if (text[at] == ')') ++depth;
    if (text[at] == '(' && depth == 0 && text[at - 1] == ' ') return at - 1;
    if (text[at] == '(' && depth > 0) --depth;
  }
  return text.find(" (");
}

}  // namespace

FrameLabel::FrameLabel(std::string_view label, Columns columns) {
  const bool has_name = label.ends_with(')') && label.find(" (") != std::string::npos;
  std::string_view file = label.substr(0, label.size() - (has_name ? 1 : 0));
  const auto last = take_number(file);
  const auto line = last ? take_number(file) : std::nullopt;
  const size_t name_end = has_name ? end_of_name(file) : 0;
  file.remove_prefix(has_name ? name_end + 2 : 0);
  // In WebAssembly, the one number is an offset in the module.
  const bool is_wasm = has_name && !line && (last || file == "in wasm");
  const bool is_top_level = !line && !is_wasm;
  if (is_top_level) file = label;
  is_builtin_ = (is_wasm && !last) || file == "self-hosted";

  const KnownScript* script = KnownScript::find(file);
  KnownScript::Function written{is_top_level ? "(top level)" : own_name(label.substr(0, name_end), script)};
  if (is_wasm) written.start = {0, 0};
  if (line) written.start = {*line, *last + (columns == Columns::code_points_from_0 ? 1 : 0)};
  if (line && script != nullptr) written = script->as_written(written.name, written.start);

  TextWriter writer(name_);
  constexpr std::string_view kPrototype = ".prototype.";
  std::string_view name = written.name;
  if (const auto place = runtimes::place_for_class(name, written.class_name)) {
    name = (writer << name.substr(0, *place) << written.class_name << "." << name.substr(*place)).text();
  } else if (const size_t middle = name.find(kPrototype); middle != std::string::npos) {
    name = (writer << name.substr(0, middle) << "." << name.substr(middle + kPrototype.size())).text();
  }
  function_ = {text(name), text(runtimes::path_of_url(script != nullptr ? script->file() : file, file_)),
               written.start.line, written.start.column};
}

std::optional<Bailout> parse_bailout(std::string_view details) {
  constexpr std::string_view kLine = " on line ";
  constexpr std::string_view kFile = " of ";
  const size_t line = details.find(kLine);
  const size_t file = details.find(kFile, line);
  if (file == std::string::npos) return std::nullopt;
  Bailout bailout{details.substr(0, details.find(' ')), details.substr(file + kFile.size())};
  std::from_chars(details.data() + line + kLine.size(), details.data() + details.size(), bailout.line);
  take_number(bailout.file);
  return bailout;
}

}  // namespace jitscope::spidermonkey
