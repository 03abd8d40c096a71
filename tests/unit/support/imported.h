#pragma once

#include <gmock/gmock.h>

#include <map>

#include "analysis/load/loader.h"
#include "base/error.h"
#include "interop/input/profile_import.h"
#include "support/temporary_folder.h"
#include "support/test_recording.h"

namespace jitscope::testing {

using Weights = std::map<std::string, uint64_t>;

inline analysis::Profile import_content(const std::string& content,
                                        const interop::ReadOptions& options = {.wants_code = true}) {
  const TemporaryFolder folder;
  folder.write("file", content);
  analysis::InputFile file(folder / "file", interop::identify_file);
  return analysis::load_files(
      {&file, 1}, options.parts, options.sample_index,
      [&](analysis::InputFile& each) { return interop::import_profile(each, options); });
}

inline std::string refusal_of(const std::string& content) {
  try {
    import_content(content);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

inline Weights weights_of(const analysis::Profile& profile) {
  Weights weights;
  const std::vector<std::string> stacks = stacks_of(profile);
  for (size_t i = 0; i < stacks.size(); ++i) weights[stacks[i]] += profile.samples[i].weight;
  return weights;
}

// With the first `from` replaced.
inline std::string changed(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace jitscope::testing
