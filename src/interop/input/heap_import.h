#pragma once

#include "analysis/heap/heap_graph.h"
#include "interop/io/byte_source.h"

namespace jitscope::interop {

// Tells the format by the content. These throw Error.
analysis::HeapGraph import_heap(ByteSource& source);

analysis::HeapGraph import_v8_heap(ByteSource& source);
analysis::HeapGraph import_heap_stream(ByteSource& source);
analysis::HeapGraph import_dart_heap(ByteSource& source);

constexpr std::string_view kDartHeapMagic = "dartheap";

}  // namespace jitscope::interop
