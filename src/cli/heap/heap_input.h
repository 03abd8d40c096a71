#pragma once

// Chooses and loads the heap snapshots that a command works on.

#include "analysis/heap/heap_graph.h"
#include "base/descriptor.h"
#include "cli/common/report.h"

namespace jitscope::cli {

struct OpenHeap {
  analysis::HeapGraph graph;
  std::string title;
  std::set<std::string> code_files;  // Of the recording that holds it.
};

// Among the snapshots of the program's main heap, unless the options name one.
enum class Pick { last, first_of_several };

// The file is a snapshot, or a recording that holds some. It shows its progress on a terminal.
OpenHeap open_heap(const ReportOptions& report, Pick pick = Pick::last);
OpenHeap open_heap(Inputs& inputs, const ReportOptions& report, Pick pick = Pick::last);

// These give indexes into the snapshots of a profile that has not been narrowed.
std::vector<size_t> selected_snapshots(const analysis::Profile& profile, const analysis::Selection& wanted);
size_t choose_snapshot(const analysis::Profile& profile, const ReportOptions& report, Pick pick = Pick::last);

// Opens some snapshots of a loaded profile in turn, with few passes over its recordings.
class SnapshotReader {
 public:
  SnapshotReader(Inputs& inputs, const analysis::Profile& profile, std::vector<size_t> indexes)
      : inputs_(inputs), profile_(profile), indexes_(std::move(indexes)) {}

  // Throws Error if this snapshot is missing or damaged. The later ones can still be read.
  OpenHeap next();

 private:
  void unpack_from(size_t position);

  Inputs& inputs_;
  const analysis::Profile& profile_;
  std::vector<size_t> indexes_;
  size_t next_ = 0;
  std::vector<Descriptor> unpacked_;  // Of the snapshots from next_ on.
};

}  // namespace jitscope::cli
