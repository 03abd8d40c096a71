#pragma once

// `record --push`. It joins the recorder, which knows no reports, to the exporters and the sender.

#include <functional>
#include <optional>
#include <string>

#include "push/endpoint.h"
#include "recorder/recorder.h"

namespace jitscope::cli {

struct PushOptions {
  std::optional<std::string> url;
  std::optional<push::Protocol> protocol;
  uint64_t queue_kib = 65536;
};

// Calls `record`, and sends each file that it finishes if there is a URL. Returns the exit status.
int run_pushing(const PushOptions& push, recorder::RecordOptions options,
                const std::function<int(const recorder::RecordOptions&)>& record);

}  // namespace jitscope::cli
