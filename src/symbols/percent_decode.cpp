#include "symbols/percent_decode.h"

#include <modp_burl.h>

namespace jitscope::symbols {

std::string percent_decode(std::string_view text) {
  std::string result(text);
  modp::url_decode_raw(result);
  return result;
}

}  // namespace jitscope::symbols
