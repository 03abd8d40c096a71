#pragma once

#include "analysis/heap_graph.h"
#include "cli/commands.h"

namespace jitscope::cli {

struct OpenHeap {
  analysis::HeapGraph graph;
  std::string title;
};

// Among the snapshots of the program's main heap, unless the options name one.
enum class Pick { last, first_of_several };

// The file is a snapshot, or a recording that holds some. It shows its progress on a terminal.
OpenHeap open_heap(const ReportOptions& report, Pick pick = Pick::last);

}  // namespace jitscope::cli
