#include "cli/common/sharing.h"

#include "analysis/privacy/heap_redaction.h"
#include "analysis/privacy/redaction.h"

namespace jitscope::cli {

analysis::Profile for_sharing(analysis::Profile profile, const ReportOptions& report) {
  if (!report.include_sensitive) redact(profile);
  return profile;
}

OpenHeap for_sharing(OpenHeap heap, const ReportOptions& report) {
  if (!report.include_sensitive) redact(heap.graph, heap.code_files);
  return heap;
}

}  // namespace jitscope::cli
