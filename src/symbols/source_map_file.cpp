#include "symbols/source_map_file.h"

#include <fmt/core.h>
#include <rapidjson/document.h>
#include <rapidjson/error/en.h>

#include <filesystem>

#include "base/error.h"
#include "symbols/base64.h"
#include "symbols/percent_decode.h"
#include "symbols/program_files.h"
#include "symbols/text_encoding.h"

namespace jitscope::symbols {
namespace {

namespace fs = std::filesystem;
using Json = rapidjson::Value;

constexpr uintmax_t kMaxFileSize = uintmax_t{1} << 30;

bool has_scheme(std::string_view url) {
  const size_t colon = url.find(':');
  return colon != std::string::npos && colon < url.find('/');
}

// A URL of another scheme, such as webpack://, stays as it is.
std::string resolve(const fs::path& folder, std::string_view url) {
  if (url.starts_with("file://")) url.remove_prefix(std::string_view("file://").size());
  if (has_scheme(url)) return std::string(url);
  return (folder / percent_decode(url)).lexically_normal();
}

std::string map_path(const std::string& script_path, std::string_view url) {
  const fs::path folder = fs::path(script_path).parent_path();
  const std::string path = resolve(folder, url.substr(0, url.find_first_of("?#")));
  // Some tools write a file's name as it is, with any #, ? or % that it has.
  const std::string raw = (folder / url).lexically_normal();
  return !stat_program_file(path) && stat_program_file(raw) ? raw : path;
}

std::string read_map_file(const std::string& path) {
  if (has_scheme(path)) throw Error(fmt::format("{} is not a local file", path));
  auto content = read_program_file(path, kMaxFileSize);
  if (!content && errno == EFBIG) throw Error(fmt::format("{} is larger than 1 GiB", path));
  if (!content && errno == EINVAL) throw Error(fmt::format("{} is not a regular file", path));
  if (!content) throw Error(fmt::format("{}: {}", path, errno_text()));
  return std::move(*content);
}

std::string read_data_url(std::string_view url) {
  const size_t comma = url.find(',');
  if (comma == std::string::npos) throw Error("its data: URL has no data");
  std::optional<std::string> bytes = percent_decode(url.substr(comma + 1));
  if (url.substr(0, comma).ends_with(";base64")) bytes = base64_decode(*bytes);
  if (!bytes) throw Error("its data: URL is not valid base64");
  return std::move(*bytes);
}

rapidjson::Document parse_json(std::string_view text) {
  // JSON starts with an ASCII character, which has a zero byte only in a wider encoding.
  if (text.substr(0, 2).find('\0') != std::string::npos)
    throw Error("it looks like UTF-16 or UTF-32 without a byte order mark; save it as UTF-8");
  // Servers add this line to stop the file from running as a script.
  if (text.starts_with(")]}")) text.remove_prefix(std::min(text.find('\n'), text.size()));
  rapidjson::Document document;
  document.Parse<rapidjson::kParseIterativeFlag | rapidjson::kParseStopWhenDoneFlag>(text.data(),
                                                                                     text.size());
  if (document.HasParseError()) {
    throw Error(fmt::format("it is not valid JSON at byte {}: {}", document.GetErrorOffset(),
                            rapidjson::GetParseError_En(document.GetParseError())));
  }
  return document;
}

const Json& member(const Json& object, const char* name) {
  static const Json null;
  if (!object.IsObject()) return null;
  const auto found = object.FindMember(name);
  return found != object.MemberEnd() ? found->value : null;
}

std::string text_of(const Json& value) {
  return value.IsString() ? std::string(value.GetString(), value.GetStringLength()) : std::string();
}

std::vector<std::string> texts_of(const Json& array) {
  std::vector<std::string> texts;
  if (!array.IsArray()) return texts;
  for (const Json& value : array.GetArray()) texts.push_back(text_of(value));
  return texts;
}

format::SourceMapSection read_section(const Json& map, const Json& offset, const fs::path& folder) {
  if (!member(map, "mappings").IsString() || !member(map, "sources").IsArray()) {
    throw Error(R"(it has no "mappings" or no "sources")");
  }
  const auto number = [&](const char* name) {
    return member(offset, name).IsUint() ? member(offset, name).GetUint() : 0;
  };
  format::SourceMapSection section{number("line"), number("column"), texts_of(member(map, "sources")),
                                   texts_of(member(map, "names")), text_of(member(map, "mappings"))};
  std::string root = text_of(member(map, "sourceRoot"));
  if (!root.empty() && !root.ends_with('/')) root += '/';
  for (std::string& source : section.sources) {
    const bool is_absolute = has_scheme(source) || source.starts_with('/');
    if (!source.empty()) source = resolve(folder, source.insert(0, is_absolute ? "" : root));
  }
  return section;
}

}  // namespace

std::string path_of_file_url(std::string_view url) { return resolve({}, url); }

bool is_worth_loading(const std::string& script_path, std::string_view url) {
  return !url.empty() && (script_path.find("/node_modules/") == std::string::npos ||
                          url.starts_with("data:") || stat_program_file(map_path(script_path, url)));
}

std::vector<format::SourceMapSection> load_source_map(const std::string& script_path, std::string_view url) {
  fs::path folder = fs::path(script_path).parent_path();
  std::string text;
  if (url.starts_with("data:")) {
    text = decode_text(read_data_url(url), "its data: URL");
  } else {
    const std::string path = map_path(script_path, url);
    text = decode_text(read_map_file(path), path);
    folder = fs::path(path).parent_path();
  }

  const rapidjson::Document map = parse_json(text);
  const Json& parts = member(map, "sections");
  if (!parts.IsArray()) return {read_section(map, Json(), folder)};
  std::vector<format::SourceMapSection> sections;
  for (const Json& part : parts.GetArray()) {
    sections.push_back(read_section(member(part, "map"), member(part, "offset"), folder));
  }
  return sections;
}

}  // namespace jitscope::symbols
