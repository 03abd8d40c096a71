#pragma once

// The options and entry points of the reports. Each entry point returns the exit status, or throws Error. The
// commands that record are in cli/record/commands.h.

#include <optional>
#include <string>
#include <vector>

#include "analysis/model/code_groups.h"
#include "analysis/model/selection.h"
#include "analysis/objects/allocation_sites.h"

namespace jitscope::cli {

constexpr const char* kDefaultFile = "profile.jitscope";

constexpr int kBadInput = 1;
constexpr int kBadUsage = 2;
constexpr int kRegression = 3;
constexpr int kRecorderFailed = 125;

struct ReportOptions {
  std::vector<std::string> files = {kDefaultFile};  // They are read as one.
  std::string sample_index;
  bool json = false;
  bool include_sensitive = false;  // See sharing.h.
  std::optional<size_t> limit;
  std::optional<size_t> snapshot;  // From 1.
  analysis::Selection selection;

  // Of the files, for a message.
  std::string name() const;
};

struct TopOptions {
  bool tree = false;
  bool lines = false;
  bool native = false;
  analysis::GroupBy by = analysis::GroupBy::function;
  bool by_test = false;  // Then `by` is file.
  std::string callers;
};

struct CallsOptions {
  std::string callers;
  std::string callees;
  bool timeline = false;
  bool tree = false;
};

struct ObjectOptions {
  analysis::Grouping grouping = analysis::Grouping::site;
  analysis::GroupBy by = analysis::GroupBy::function;  // What stands in the place of a function.
  bool objects = false;
  bool leaks = false;
  bool waste = false;
  bool native = false;
};

struct HeapOptions {
  bool tree = false;
  bool strings = false;
  std::optional<std::string> why;
};

enum class DiffKind { any, samples, calls, allocations, native_allocations, heap };

struct DiffOptions {
  DiffKind kind = DiffKind::any;
  std::string old_file = kDefaultFile;
  std::string new_file;
  std::vector<std::string> old_runs;  // These two stand in the place of the two files.
  std::vector<std::string> new_runs;
  analysis::GroupBy by = analysis::GroupBy::function;
  std::vector<size_t> snapshots;
  std::optional<double> fail_above;  // In percent.
  std::string output;                // For a page or a flame graph.
  bool no_source = false;
};

struct ViewOptions {
  std::string output;
  bool no_open = false;
  bool no_source = false;
};

constexpr const char* kHeapSnapshotFormat = "heapsnapshot";
constexpr const char* kHeapTraceFormat = "heap-trace";

struct ExportOptions {
  std::string format;
  std::string output;
};

int run_top(const ReportOptions& report, const TopOptions& options);
int run_calls(const ReportOptions& report, const CallsOptions& options);
int run_allocs(const ReportOptions& report, const ObjectOptions& options);
int run_lifetimes(const ReportOptions& report, const ObjectOptions& options);
int run_heap(const ReportOptions& report, const HeapOptions& options);
int run_diff(const ReportOptions& report, const DiffOptions& options);
int run_view(const ReportOptions& report, const ViewOptions& options);
int run_markers(const ReportOptions& report);
int run_jit(const ReportOptions& report);
int run_gc(const ReportOptions& report);
int run_stalls(const ReportOptions& report, std::optional<Nanos> min_duration);
int run_info(const ReportOptions& report);
int run_export(const ReportOptions& report, const ExportOptions& options);

}  // namespace jitscope::cli
