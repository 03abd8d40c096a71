#include "interop/input/profile_input.h"

#include <fmt/core.h>

#include <algorithm>
#include <istream>

#include "analysis/model/measures.h"
#include "analysis/model/merge.h"
#include "base/error.h"
#include "interop/input/importers.h"
#include "interop/io/text_lines.h"
#include "interop/v8_profile/imported_source_maps.h"

namespace jitscope::interop {
namespace {

using analysis::Profile;

class SourceBuffer final : public std::streambuf {
 public:
  explicit SourceBuffer(ByteSource source) : source_(std::move(source)) {}

 private:
  int_type underflow() override {
    source_.skip(egptr() - eback());
    setg(nullptr, nullptr, nullptr);
    const std::string_view bytes = source_.peek();
    char* start = const_cast<char*>(bytes.data());
    setg(start, start, start + bytes.size());
    return bytes.empty() ? traits_type::eof() : traits_type::to_int_type(*start);
  }

  ByteSource source_;
};

// A frame of collapsed stacks may start with a bracket too, as in {main} or [unknown].
bool is_json(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpace);
  const size_t second = text.find_first_not_of(kSpace, first + 1);
  return second != std::string_view::npos && (text[first] == '{' || text[first] == '[') &&
         std::string_view("\"{}]").find(text[second]) != std::string_view::npos;
}

Profile import_text(const Import& import, std::string_view text) {
  if (is_json(text)) {
    Profile profile = import_v8_json(import, text);
    apply_source_maps(profile);
    return profile;
  }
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
  if (file.kind() == InputFile::Kind::heap_snapshot)
    throw Error(file.name() +
                " is a heap snapshot; `jitscope heap`, `view` and `diff` read those, one at a time");
  const Import import{file.name(), options};
  ByteSource source = file.open();
  if (file.kind() == InputFile::Kind::jitdump) return import_jitdump(import, source);
  const std::string content = decode_text(source.take_rest(), file.name());
  // Every pprof file has a zero, for the length of its first string.
  return content.find('\0') != std::string::npos ? import_pprof(import, content)
                                                 : import_text(import, content);
}

// Each group is a file by itself, or files that follow each other in a series.
std::vector<std::vector<InputFile*>> group(std::span<InputFile> files, std::vector<std::string>& warnings) {
  std::vector<InputFile*> order;
  order.reserve(files.size());
  for (InputFile& file : files) order.push_back(&file);
  std::stable_sort(order.begin(), order.end(), [](auto* a, auto* b) {
    return a->place_in_series().fields() < b->place_in_series().fields();
  });
  std::vector<std::vector<InputFile*>> groups;
  for (InputFile* file : order) {
    const auto [series, part] = file->place_in_series();
    const InputFile* last = groups.empty() ? nullptr : groups.back().back();
    const bool is_related = last != nullptr && part != 0 && last->place_in_series().series == series;
    const uint64_t step = is_related ? part - last->place_in_series().part : UINT64_MAX;
    if (step == 0)
      throw Error(fmt::format("{} and {} are the same part of a recording", last->name(), file->name()));
    if (is_related && step > 1) {
      warnings.push_back(
          fmt::format("files of the series are missing between {} and {}, so a process counts as two",
                      last->name(), file->name()));
    }
    if (step != 1) groups.emplace_back();
    groups.back().push_back(file);
  }
  return groups;
}

Profile read_group(const std::vector<InputFile*>& files, const ReadOptions& options) {
  if (files[0]->kind() != InputFile::Kind::recording) {
    Profile profile = import_file(*files[0], options);
    if (!options.wants_code && !profile.loads.empty()) {
      throw Error(fmt::format("{} is a {}, which has code but no samples; see `jitscope jit`",
                              files[0]->name(), profile.imported_from));
    }
    return profile;
  }
  std::vector<analysis::RecordingFile> parts;
  parts.reserve(files.size());
  for (InputFile* file : files) parts.push_back(as_recording(*file));
  analysis::LoadOptions needs = options.parts;
  needs.allocations = needs.allocations || !options.sample_index.empty();
  Profile profile = analysis::load_profile(parts, needs);
  if (!options.sample_index.empty()) weigh_by(profile, options.sample_index);
  return profile;
}

}  // namespace

analysis::RecordingFile as_recording(InputFile& file) {
  return {file.name(), [&file](format::RecordHandler& handler) {
            SourceBuffer buffer(file.open());
            std::istream input(&buffer);
            return format::read_recording(input, file.name(), handler);
          }};
}

Profile read_profile(std::span<InputFile> files, const ReadOptions& options) {
  std::vector<std::string> warnings;
  const auto groups = group(files, warnings);
  ReadOptions each = options;
  if (groups.size() > 1) each.parts.lives = nullptr;
  std::vector<Profile> profiles;
  profiles.reserve(groups.size());
  for (const auto& members : groups) {
    Profile& profile = profiles.emplace_back(read_group(members, each));
    if (groups.size() == 1 || members.size() > 1 || profile.is_imported()) continue;
    for (std::string& problem : profile.file.problems) problem.insert(0, members[0]->name() + ": ");
  }
  Profile sum = analysis::merge(std::move(profiles));
  for (const std::string& warning : warnings) sum.add_warning(warning);
  return sum;
}

Profile read_profile(const std::string& path, const ReadOptions& options) {
  InputFile file(path);
  return read_profile({&file, 1}, options);
}

}  // namespace jitscope::interop
