#pragma once

// Helpers for `allocs` and `lifetimes`: loading allocations, and printing sites.

#include <span>

#include "analysis/objects/allocation_sites.h"
#include "analysis/objects/lifetimes.h"
#include "analysis/objects/native_blocks.h"
#include "cli/common/report.h"
#include "cli/common/terminal.h"

namespace jitscope::cli {

// The profile has one kind of memory: native blocks if the options ask for them or there is nothing else, and
// otherwise the collector's objects. Throws Error if the recording has none of that kind.
struct OpenAllocations {
  analysis::Profile profile;
  analysis::SetAside native;  // Empty if the profile shows them.
};
OpenAllocations open_allocations(const ReportOptions& report, const ObjectOptions& options,
                                 analysis::LifeSink* lives = nullptr);

// Tells the user if the recording has native blocks that the report has left out.
void mention_native(const OpenAllocations& opened);

uint64_t whole(double estimate);

// The command, how objects were chosen, and with several processes their shares.
void print_allocation_overview(const analysis::Profile& profile);

// memory, interval, probability and samples.
void write_sampling(JsonWriter& json, const analysis::Profile& profile);

// The type and the place; a part that the grouping leaves out is null.
void write_site(JsonWriter& json, const analysis::Profile& profile, const analysis::Site& site,
                analysis::Grouping grouping);

// The innermost, and with Grouping::stack all of them.
void write_places(JsonWriter& json, const analysis::Profile& profile,
                  const std::vector<analysis::SitePlace>& places, analysis::Grouping grouping);

// As in p50_UNIT.
void write_percentiles(JsonWriter& json, const analysis::Percentiles& values, const char* unit);

// A table with columns of numbers, and then those of a site.
class SiteTable {
 public:
  SiteTable(const analysis::Profile& profile, analysis::Grouping grouping, std::vector<std::string> headings,
            analysis::GroupBy by = analysis::GroupBy::function);

  void add(std::vector<std::string> cells, const analysis::Site& site);

  // Says how many rows are left out.
  void print(size_t total_rows) const;

 private:
  const analysis::Profile& profile_;
  analysis::GroupBy by_;
  Table table_;
  size_t rows_ = 0;
};

std::string bar(double part, double longest, const char* mark = "█");

void print_leaks(const analysis::Profile& profile, const ReportOptions& report, analysis::Grouping grouping);

}  // namespace jitscope::cli
