#pragma once

// Removes the program's data from a heap snapshot before it is shared.

#include <set>
#include <string>

#include "analysis/heap/heap_graph.h"

namespace jitscope::analysis {

// Takes the program's data out of a heap, and leaves its objects, references, sizes and classes. A string
// becomes "<string 7>", with one number for each content. A property is called "(key)" unless it is among
// the DeclaredNames. The texts are built anew, so none is left over.
void redact(HeapGraph& graph, const std::set<std::string>& source_files);

}  // namespace jitscope::analysis
