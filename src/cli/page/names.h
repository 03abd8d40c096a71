#pragma once

// The tables of stacks, functions, files and tiers in a page's data.

#include "analysis/cpu/attribution.h"
#include "cli/page/page_writer.h"

namespace jitscope::cli {

// Numbers the stacks, functions, files and tiers that a page uses, so that it holds no others.
class PageNames {
 public:
  explicit PageNames(const analysis::Profile& profile);

  uint32_t stack(analysis::StackId id);
  uint32_t function(analysis::FunctionId id) { return functions_.intern(id); }
  uint32_t tier(std::string_view name) { return tiers_.intern(name); }

  // 0 if the frame is in another file than its function.
  uint32_t line(analysis::FrameId id) const;

  // Adds the source around a frame that may be on no stack.
  void show_source(analysis::FrameId id) { other_frames_.insert(id); }

  const analysis::Attribution& attribution() const { return attribution_; }

  // Call last.
  void write(PageWriter& json, bool with_source);

 private:
  const analysis::Profile& profile_;
  analysis::Attribution attribution_;
  std::vector<analysis::StackId> stacks_ = {analysis::kEmptyStack};
  std::vector<uint32_t> numbers_;  // By StackId; 0 if it has none yet.
  HashInterner<analysis::FunctionId> functions_;
  std::set<analysis::FrameId> other_frames_;
  Interner<std::string_view> files_;
  Interner<std::string_view> tiers_;
};

}  // namespace jitscope::cli
