#pragma once

// Where an output's bytes go: through the host's callbacks, or into a file.

#include <jitscope/jitscope.h>
#include <sys/stat.h>

#include <string>
#include <string_view>
#include <system_error>

#include "base/descriptor.h"

namespace jitscope::capture {

// What jitscope_set_streams was given.
struct Destination {
  std::string prefix;
  jitscope_streams streams{};  // Without callbacks for files.
};

// Failures throw std::system_error, whose text names the stream.
class Stream {
 public:
  // What becomes of a file that has the name already.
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

// Set while a callback of the host runs.
bool is_in_stream_callback();

}  // namespace jitscope::capture
