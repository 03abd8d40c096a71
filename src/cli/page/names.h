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

  const analysis::Attribution& attribution() const { return attribution_; }

  // Call last.
  void write(PageWriter& json, bool with_source);

 private:
  const analysis::Profile& profile_;
  analysis::Attribution attribution_;
  std::vector<analysis::StackId> stacks_ = {analysis::kEmptyStack};
  std::vector<uint32_t> numbers_;  // By StackId; 0 if it has none yet.
  HashInterner<analysis::FunctionId> functions_;
  Interner<std::string_view> files_;
  Interner<std::string_view> tiers_;
};

}  // namespace jitscope::cli
