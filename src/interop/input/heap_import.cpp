#include "interop/input/heap_import.h"

#include "base/error.h"
#include "format/heap_stream.h"

namespace jitscope::interop {
namespace {

analysis::HeapGraph import_any_heap(analysis::ByteSource& source) {
  const std::string_view head = source.peek(format::kHeapStreamMagic.size());
  if (head.empty()) throw Error(source.name() + " is empty");
  if (head.starts_with(format::kHeapStreamMagic)) return import_heap_stream(source);
  if (head.starts_with(kDartHeapMagic)) return import_dart_heap(source);
  if (is_hprof(head)) return import_hprof(source);
  if (is_gjs_heap(head)) return import_gjs_heap(source);
  if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff"))
    throw Error(source.name() + " is in UTF-16; convert it with `iconv -f UTF-16 -t UTF-8`");
  const size_t start = head.find_first_not_of("\xef\xbb\xbf \t\r\n");
  if (start == std::string_view::npos || head[start] == '{') return import_v8_heap(source);
  throw Error(source.name() +
              " is not a heap snapshot or a recording; make one with `jitscope record --heap -- COMMAND`");
}

}  // namespace

analysis::HeapGraph import_heap(analysis::ByteSource& source) {
  analysis::HeapGraph graph = import_any_heap(source);
  if (graph.types.size() > analysis::HeapGraph::kMaxTypes)
    throw Error(source.name() + " has over 4 million types");
  return graph;
}

}  // namespace jitscope::interop
