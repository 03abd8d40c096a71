#include "interop/io/gzip.h"

#include <zlib.h>

#include "base/error.h"

namespace jitscope::interop {

std::string gzip(std::string_view input) {
  constexpr int kGzipWindow = 15 + 16;
  constexpr int kMemoryLevel = 8;
  constexpr int kLevel = 4;  // The default takes several times as long, for a few percent.
  z_stream stream{};
  if (input.size() > INT32_MAX)
    throw Error("the profile is too large for this format; narrow it with --from and --to");
  if (deflateInit2(&stream, kLevel, Z_DEFLATED, kGzipWindow, kMemoryLevel, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  std::string output(deflateBound(&stream, input.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data()));
  stream.avail_in = static_cast<uInt>(input.size());
  stream.next_out = reinterpret_cast<Bytef*>(output.data());
  stream.avail_out = static_cast<uInt>(output.size());
  deflate(&stream, Z_FINISH);
  output.resize(stream.total_out);
  deflateEnd(&stream);
  return output;
}

}  // namespace jitscope::interop
