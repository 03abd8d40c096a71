#include "interop/input/profile_import.h"

#include <fmt/core.h>

#include "base/error.h"
#include "format/heap_stream.h"
#include "interop/input/heap_import.h"
#include "interop/input/json_import.h"
#include "interop/input/other_formats.h"
#include "interop/io/text_lines.h"
#include "interop/v8_profile/imported_source_maps.h"
#include "perf_files/jitdump_reader.h"
#include "symbols/text_encoding.h"

namespace jitscope::interop {
namespace {

using analysis::InputFile;
using analysis::Profile;
using Kind = InputFile::Kind;

// A frame of collapsed stacks may start with a bracket too, as in {main} or [unknown].
bool is_json(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpace);
  const size_t second = text.find_first_not_of(kSpace, first + 1);
  return second != std::string_view::npos && (text[first] == '{' || text[first] == '[') &&
         std::string_view("\"{}]").find(text[second]) != std::string_view::npos;
}

Profile import_document(const Import& import, std::string_view text) {
  const JsonDocument document(import.name, text);
  // V8's inspector, and the older DevTools of Firefox, have the profile inside their own object.
  const Json* root = &document.root();
  for (const char* key : {"result", "profile"}) {
    if (member(*root, key).IsObject()) root = &member(*root, key);
  }
  if (member(*root, "meta").IsObject() && member(*root, "threads").IsArray())
    return import_firefox(import, *root);
  if (member(*root, "shared").IsObject() && member(*root, "profiles").IsArray())
    return import_speedscope(import, *root);
  const Json& events = root->IsArray() ? *root : member(*root, "traceEvents");
  Profile profile = events.IsArray() ? import_trace(import, events) : import_v8_profile(import, *root);
  apply_source_maps(profile);
  return profile;
}

// A trace that is one array may lack its end, so that a program can write it as it goes.
Profile import_json(const Import& import, std::string_view text) {
  const std::string_view content = text.substr(0, text.find_last_not_of(", \t\r\n") + 1);
  const bool is_open = content[content.find_first_of("[{")] == '[' && content.ends_with('}');
  if (!is_open) return import_document(import, text);
  Profile profile = import_document(import, std::string(content) + ']');
  note_cut(import, profile, "its list of events has no end");
  return profile;
}

Profile import_text(const Import& import, std::string_view text) {
  if (is_json(text)) return import_json(import, text);
  if (is_perf_script(text)) return import_perf_script(import, text);
  const LineVote map = vote_for_perf_map(text);
  const LineVote stacks = vote_for_collapsed(text);
  if (map.lines == 0 && stacks.lines == 0) refuse_unknown(import.name, "no line has a stack and a count");
  if (map.lines != stacks.lines)
    return (map.lines > stacks.lines ? import_perf_map : import_collapsed)(import, text);
  Profile profile = (import.options.wants_code ? import_perf_map : import_collapsed)(import, text);
  profile.add_warning(
      fmt::format("{}, line {}: this could be a perf map or collapsed stacks, and is read as {}", import.name,
                  map.first, import.options.wants_code ? "the first" : "the second"));
  return profile;
}

Profile import_file(InputFile& file, const ReadOptions& options) {
  if (file.kind() == Kind::heap_snapshot)
    throw Error(file.name() +
                " is a heap snapshot; `jitscope heap`, `view` and `diff` read those, one at a time");
  const Import import{file.name(), options};
  analysis::ByteSource source = file.open();
  if (file.kind() == Kind::jitdump) return import_jitdump(import, source);
  const std::string content = symbols::decode_text(source.take_rest(), file.name());
  // Every pprof file has a zero, for the length of its first string.
  return content.find('\0') != std::string::npos ? import_pprof(import, content)
                                                 : import_text(import, content);
}

}  // namespace

Kind identify_file(const std::string& name, std::string_view head) {
  if (perf_files::JitdumpReader::has_magic(head)) return Kind::jitdump;
  const size_t start = head.find_first_not_of("\xef\xbb\xbf \t\r\n");
  const bool is_v8_heap = start != std::string_view::npos && head[start] == '{' &&
                          head.substr(0, 4096).find("\"node_fields\"") != std::string_view::npos;
  const bool is_dart_heap = head.starts_with(kDartHeapMagic) && head.find('\0') != std::string_view::npos;
  if (is_v8_heap || is_dart_heap || is_gjs_heap(head) || is_hprof(head) ||
      head.starts_with(format::kHeapStreamMagic))
    return Kind::heap_snapshot;
  refuse_other_format(name, head);
  return Kind::other;
}

Profile import_profile(InputFile& file, const ReadOptions& options) {
  Profile profile = import_file(file, options);
  if (!options.wants_code && !profile.loads.empty()) {
    throw Error(fmt::format("{} is a {}, which has code but no samples; see `jitscope jit`", file.name(),
                            profile.imported_from));
  }
  return profile;
}

}  // namespace jitscope::interop
