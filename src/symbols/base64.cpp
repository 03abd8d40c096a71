#include "symbols/base64.h"

#include <modp_b64.h>

#include <algorithm>

namespace jitscope::symbols {

std::string base64_encode(std::string_view bytes) { return modp::b64_encode(bytes.data(), bytes.size()); }

std::optional<std::string> base64_decode(std::string_view text) {
  // The library takes only the standard alphabet, with padding.
  std::string standard(text.substr(0, text.find('=')));
  std::replace(standard.begin(), standard.end(), '-', '+');
  std::replace(standard.begin(), standard.end(), '_', '/');
  standard.resize((standard.size() + 3) / 4 * 4, '=');
  std::string bytes = modp::b64_decode(standard.data(), standard.size());
  if (bytes.empty() && !standard.empty()) return std::nullopt;
  return bytes;
}

}  // namespace jitscope::symbols
