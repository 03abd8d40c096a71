#pragma once

// The comparisons in a page's data: the rows of `diff`, and the stacks of each run for a differential flame
// graph.

#include "analysis/objects/native_blocks.h"
#include "cli/diff/subject.h"
#include "cli/page/names.h"

namespace jitscope::cli {

// The id of a measure or a view in the page, or "".
const char* name_in_page(DiffKind kind);

class PageChanges {
 public:
  // Compares all that every run has. The page names only what is in the last profile, so this adds the
  // functions, stacks and types of the others to that. `blocks` has the native blocks of each profile.
  PageChanges(std::span<const DiffSide> sides, std::span<analysis::Profile> profiles,
              std::span<analysis::SetAside> blocks, size_t old_runs);

  void write(PageWriter& json, PageNames& names) const;

 private:
  struct StackAmount {
    size_t run;
    analysis::StackId stack;
    uint32_t type;  // 0 for samples.
    analysis::Estimate amount;
  };

  struct Changes {
    DiffKind kind;
    Subject subject;
    analysis::Comparison comparison;
    std::vector<StackAmount> stacks;
    std::vector<analysis::FunctionId> functions;  // By row.
  };

  void add(DiffKind kind, const analysis::Runs& runs, std::span<const DiffSide> sides);
  void move_to_last(std::span<analysis::Profile> profiles, size_t old_runs);

  std::vector<Changes> all_;
};

}  // namespace jitscope::cli
