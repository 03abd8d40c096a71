#include "recorder/output/finished_files.h"

#include <sys/eventfd.h>

#include "base/error.h"

namespace jitscope::recorder {

FinishedFiles::FinishedFiles(std::function<void()> on_start, std::function<void()> on_end)
    : on_start_(std::move(on_start)),
      on_end_(std::move(on_end)),
      news_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!news_) throw Error("cannot make an eventfd: " + errno_text());
}

void FinishedFiles::add(Descriptor file) {
  constexpr size_t kCapacity = 16;
  const std::lock_guard lock(mutex_);
  if (files_.size() == kCapacity) {
    files_.pop_front();
    ++dropped_;
  }
  files_.push_back(std::move(file));
  eventfd_write(news_.get(), 1);
}

void FinishedFiles::close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  eventfd_write(news_.get(), 1);
}

void FinishedFiles::end() {
  close();
  on_end_();
}

Descriptor FinishedFiles::take() {
  const std::lock_guard lock(mutex_);
  if (eventfd_t count = 0; files_.empty()) {
    eventfd_read(news_.get(), &count);
    return {};
  }
  Descriptor file = std::move(files_.front());
  files_.pop_front();
  return file;
}

bool FinishedFiles::is_done() {
  const std::lock_guard lock(mutex_);
  return is_closed_ && files_.empty();
}

}  // namespace jitscope::recorder
