#include "analysis/load/loader.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/model/measures.h"
#include "analysis/model/merge.h"
#include "analysis/objects/native_blocks.h"
#include "base/error.h"

namespace jitscope::analysis {
namespace {

// Each group is a file by itself, or files that follow each other in a series.
std::vector<std::vector<InputFile*>> group_by_series(std::span<InputFile> files,
                                                     std::vector<std::string>& warnings) {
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

Profile load_series(const std::vector<InputFile*>& files, LoadOptions options,
                    const std::string& sample_index) {
  std::vector<RecordingFile> parts;
  parts.reserve(files.size());
  for (InputFile* file : files) parts.push_back(file->as_recording());
  options.allocations = options.allocations || !sample_index.empty();
  const bool keeps_native = std::exchange(options.native, options.native || !sample_index.empty());
  Profile profile = load_profile(parts, options);
  if (!sample_index.empty()) weigh_by(profile, sample_index);
  if (options.native && !keeps_native) set_native_aside(profile);
  return profile;
}

}  // namespace

Profile load_files(std::span<InputFile> files, const LoadOptions& options, const std::string& sample_index,
                   const Importer& importer) {
  std::vector<std::string> warnings;
  const auto groups = group_by_series(files, warnings);
  LoadOptions each = options;
  if (groups.size() > 1) each.lives = nullptr;
  std::vector<Profile> profiles;
  profiles.reserve(groups.size());
  for (const auto& members : groups) {
    if (members[0]->kind() != InputFile::Kind::recording) {
      profiles.push_back(importer(*members[0]));
      continue;
    }
    Profile& profile = profiles.emplace_back(load_series(members, each, sample_index));
    if (groups.size() == 1 || members.size() > 1) continue;
    for (std::string& problem : profile.file.problems) problem.insert(0, members[0]->name() + ": ");
  }
  Profile sum = merge(std::move(profiles));
  for (const std::string& warning : warnings) sum.add_warning(warning);
  return sum;
}

Profile load_recording(const std::string& path, const LoadOptions& options) {
  InputFile file(path);
  return load_series({&file}, options, "");
}

}  // namespace jitscope::analysis
