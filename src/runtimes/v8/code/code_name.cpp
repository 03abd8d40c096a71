#include "v8/code/code_name.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace jitscope::v8 {
namespace {

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool take_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

// Removes a trailing separator and number.
std::optional<int> take_number(std::string_view& text, char separator) {
  const size_t start = text.rfind(separator);
  if (start == std::string::npos) return std::nullopt;
  int value = 0;
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data() + start + 1, end, value);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  text = text.substr(0, start);
  return value;
}

// ES modules are named by URL.
std::string to_path(std::string_view name) {
  if (!name.starts_with("file:///")) return std::string(name);
  name.remove_prefix(std::string_view("file://").size());
  name = name.substr(0, name.find_first_of("?#"));
  std::string path;
  for (size_t i = 0; i < name.size(); ++i) {
    uint8_t byte = 0;
    const char* digits = name.data() + i + 1;
    const bool escaped = name[i] == '%' && i + 2 < name.size() &&
                         std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    path.push_back(escaped ? static_cast<char>(byte) : name[i]);
    if (escaped) i += 2;
  }
  return path;
}

// "o" marks on-stack replacement, and "'" code that is specialised for one closure.
std::string_view take_tier(std::string_view& text, CodeEvent::CodeType type) {
  if (take_prefix(text, "~") || type == CodeEvent::CodeType::bytecode) return tier::kInterpreter;
  if (take_prefix(text, "^")) return tier::kBaseline;
  if (text.starts_with("o+") || text.starts_with("o*")) text.remove_prefix(1);
  const std::string_view optimized = take_prefix(text, "+")   ? tier::kMaglev
                                     : take_prefix(text, "*") ? tier::kTurbofan
                                                              : tier::kInterpreter;
  if (optimized != tier::kInterpreter) take_prefix(text, "'");
  return optimized;
}

size_t guess_name_end(std::string_view text) {
  size_t end = std::string::npos;
  for (const char* start : {" /", " file:", " node:", " http:", " https:"})
    end = std::min(end, text.find(start));
  return end != std::string::npos ? end : std::min(text.rfind(' '), text.size());
}

CodeName parse_function(std::string_view text, CodeEvent::CodeType type, bool is_top_level,
                        std::optional<std::string_view> script_name) {
  CodeName code{.kind = JITSCOPE_CODE_FUNCTION, .tier = take_tier(text, type)};
  // Scripts have no position, and before Node 20 functions have only a line.
  const auto is_at_file_end = [&] {
    return script_name && !script_name->empty() && text.ends_with(*script_name);
  };
  const auto last = is_top_level && is_at_file_end() ? std::nullopt : take_number(text, ':');
  const auto line = last && !is_at_file_end() ? take_number(text, ':') : std::nullopt;
  code.line = std::max(line.value_or(last.value_or(is_top_level ? 1 : 0)), 0);
  code.column = std::max(line ? *last : is_top_level ? 1 : 0, 0);

  const bool has_script_name = script_name && text.size() > script_name->size() &&
                               text.ends_with(*script_name) &&
                               text[text.size() - script_name->size() - 1] == ' ';
  const size_t name_end = has_script_name ? text.size() - script_name->size() - 1 : guess_name_end(text);
  code.name = text.substr(0, name_end);
  code.file = to_path(text.substr(std::min(name_end + 1, text.size())));
  // CommonJS wraps a file in a function that starts where the file does.
  if (code.name.empty()) code.name = code.line <= 1 && code.column <= 1 ? "(top level)" : "(anonymous)";
  return code;
}

CodeName parse_wasm(std::string_view text) {
  CodeName code;
  const bool is_liftoff = take_suffix(text, "-liftoff");
  const bool has_tier = is_liftoff || take_suffix(text, "-turbofan");
  if (has_tier && !take_suffix(text, "-<anonymous>") && take_number(text, '-')) {
    code = {.kind = JITSCOPE_CODE_FUNCTION, .tier = is_liftoff ? tier::kWasmLiftoff : tier::kWasmTurbofan};
  }
  code.name = text;
  return code;
}

// "RegExp:a+b", or "RegExp.< src: 'a+b' flags: 'g'" in newer versions.
CodeName parse_regexp(std::string_view text) {
  constexpr std::string_view kSource = "src: '";
  if (!take_prefix(text, ":") && text.find(kSource) != std::string::npos) {
    text.remove_prefix(text.find(kSource) + kSource.size());
    text = text.substr(0, text.rfind("' flags: '"));
  }
  const bool is_unknown = text == "Regular expression code";
  return {.kind = JITSCOPE_CODE_FUNCTION,
          .tier = tier::kRegexp,
          .name = is_unknown ? "RegExp" : "RegExp /" + std::string(text) + '/'};
}

}  // namespace

CodeName parse_code_name(std::string_view text, CodeEvent::CodeType type, bool has_script,
                         std::optional<std::string_view> script_name) {
  if (take_prefix(text, "RegExp")) return parse_regexp(text);
  const size_t colon = text.find(':');
  const std::string_view tag = text.substr(0, colon == std::string::npos ? 0 : colon);
  text.remove_prefix(colon == std::string::npos ? 0 : colon + 1);

  if (type == CodeEvent::CodeType::wasm) return parse_wasm(text);
  if (has_script) return parse_function(text, type, tag == "Script" || tag == "Eval", script_name);
  const bool is_handler = tag == "BytecodeHandler";
  const bool is_dispatch = is_handler || text.starts_with("InterpreterEntryTrampoline");
  return {.kind = is_dispatch ? JITSCOPE_CODE_DISPATCH : JITSCOPE_CODE_STUB,
          .is_embedded = is_handler || tag == "Builtin",
          .name = std::string(text)};
}

}  // namespace jitscope::v8
