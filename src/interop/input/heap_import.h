#pragma once

// Reads a heap snapshot in V8's, Dart's, gjs's, the JVM's or the C API's format. The input is untrusted.

#include "analysis/heap/heap_graph.h"
#include "analysis/load/byte_source.h"

namespace jitscope::interop {

// import_heap detects the format from the content. These throw Error.
analysis::HeapGraph import_heap(analysis::ByteSource& source);

analysis::HeapGraph import_v8_heap(analysis::ByteSource& source);
analysis::HeapGraph import_heap_stream(analysis::ByteSource& source);
analysis::HeapGraph import_dart_heap(analysis::ByteSource& source);
analysis::HeapGraph import_gjs_heap(analysis::ByteSource& source);
analysis::HeapGraph import_hprof(analysis::ByteSource& source);

bool is_gjs_heap(std::string_view head);
bool is_hprof(std::string_view head);

constexpr std::string_view kDartHeapMagic = "dartheap";

}  // namespace jitscope::interop
