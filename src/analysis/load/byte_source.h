#pragma once

// Buffered input from a file or standard input of any size. It unpacks gzip as it reads, and its errors name
// the file and the offset. A view from peek() is valid until the next read.

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.h"

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's name.

namespace jitscope::analysis {

class ByteSource {
 public:
  using Progress = std::function<void(double share)>;

  // "-" is standard input. Everything here throws Error.
  ByteSource(const std::string& path, Progress progress);
  ByteSource(Descriptor file, std::string name, Progress progress);

  // The next bytes: at least `wanted` of them unless the input ends first.
  std::string_view peek(size_t wanted = 1) {
    if (end_ - next_ < wanted) refill();
    return {buffer_.data() + next_, end_ - next_};
  }
  void skip(size_t count) { next_ += count; }

  // These fail if the input ends.
  char peek_byte() { return peek().empty() ? fail_cut() : buffer_[next_]; }
  char take_byte() {
    const char byte = peek_byte();
    ++next_;
    return byte;
  }
  void take(uint64_t count, std::string& out);

  // In LEB128. The second is followed by so many things of at least `least_size` bytes, and is below 2^32.
  uint64_t take_integer();
  uint64_t take_count(uint64_t least_size, std::string_view things);

  // All that is left. It fails above kMaxWholeSize.
  static constexpr uint64_t kMaxWholeSize = uint64_t{2} << 30;
  std::string take_rest();

  // Starts again. Returns false for a pipe.
  bool rewind();

  // Fails if the rest of the file cannot hold so many things of at least `least_size` bytes. Returns how many
  // it is safe to make room for, which is none if the size is unknown.
  uint64_t check_claim(uint64_t count, uint64_t least_size, std::string_view things) const;

  const std::string& name() const { return name_; }
  uint64_t offset() const { return buffer_offset_ + next_; }

  [[noreturn]] void fail(std::string_view cause) const { fail_at(offset(), cause); }
  [[noreturn]] void fail_at(uint64_t place, std::string_view cause) const;  // Any thread may call it.
  [[noreturn]] char fail_cut();

 private:
  void refill();

  std::string name_;
  Progress progress_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  uint64_t file_size_ = 0;  // 0 if unknown.
  std::vector<char> buffer_;
  uint64_t buffer_offset_ = 0;
  size_t next_ = 0;
  size_t end_ = 0;
};

}  // namespace jitscope::analysis
