#pragma once

// The destination of an output's bytes: the host's callbacks, or a file. One thread at a time may use a
// Stream.

#include <jitscope/jitscope.h>
#include <sys/stat.h>

#include <string>
#include <string_view>
#include <system_error>

#include "base/descriptor.h"

namespace jitscope::capture {

// The arguments of jitscope_set_streams.
struct Destination {
  std::string prefix;
  jitscope_streams streams{};  // Without callbacks for files.
};

// Failures throw std::system_error, whose text names the stream.
class Stream {
 public:
  // What to do with an existing file of the same name.
  enum class Earlier { keep_as_old, replace };

  // `folder` is for a file that has no prefix; it is empty or ends in a slash.
  Stream(const Destination& destination, std::string_view folder, std::string_view name, Earlier earlier);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  const std::string& name() const { return name_; }
  int descriptor() const { return file_.get(); }  // -1 unless it is a file.

  void write(std::string_view bytes);
  void close();

 private:
  void open_file(Earlier earlier);
  void check_descriptor();
  [[noreturn]] void fail(int error, const char* action) const;

  jitscope_streams streams_;
  std::string name_;
  void* handle_ = nullptr;
  bool is_open_ = false;
  Descriptor file_;
  struct stat identity_ {};
};

// Whether the calling thread is inside one of the host's stream callbacks.
bool is_in_stream_callback();

}  // namespace jitscope::capture
