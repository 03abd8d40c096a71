#include "recorder/drain/unmapped_code.h"

#include <algorithm>
#include <limits>
#include <sstream>

#include "arch/machine.h"

namespace jitscope::recorder {
namespace {

constexpr size_t kLeastNewPages = 256;

}  // namespace

void UnmappedCode::note(Nanos time, Address start) {
  // Records arrive late. Once one is from after the look, all samples in the code that was gone have passed.
  if (marked_at_ && time > *marked_at_) sweep(time);
  if (pages_.insert_or_assign(start - start % page_size(), false).second) ++new_pages_;
  if (!marked_at_ && new_pages_ >= std::max(kLeastNewPages, pages_.size() / 8)) mark();
}

void UnmappedCode::mark() {
  new_pages_ = 0;
  const Mappings mappings = look_();
  std::istringstream lines(mappings.text);
  auto page = pages_.begin();
  Address start = 0;
  Address end = 0;
  // Pages after the last line stay, so a list that is cut or cannot be read removes nothing wrongly.
  for (char dash = 0; lines >> std::hex >> start >> dash >> end;
       lines.ignore(std::numeric_limits<std::streamsize>::max(), '\n')) {
    for (; page != pages_.end() && page->first < end; ++page) page->second = page->first < start;
  }
  marked_at_ = mappings.time;
}

void UnmappedCode::sweep(Nanos time) {
  marked_at_.reset();
  for (auto page = pages_.begin(); page != pages_.end();) {
    format::CodeRemoved run{time, page->first, 0};
    for (; page != pages_.end() && page->second && page->first == run.start + run.size;
         page = pages_.erase(page)) {
      run.size += page_size();
    }
    if (run.size > 0) remove_(run);
    if (run.size == 0) ++page;
  }
}

}  // namespace jitscope::recorder
