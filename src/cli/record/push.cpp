#include "cli/record/push.h"

#include <fmt/core.h>
#include <malloc.h>
#include <poll.h>

#include <cstdlib>
#include <filesystem>

#include "analysis/load/loader.h"
#include "base/blocked_signals.h"
#include "base/error.h"
#include "cli/common/commands.h"
#include "cli/common/terminal.h"
#include "push/sender.h"

namespace jitscope::cli {
namespace {

constexpr Nanos kPushGrace = 3 * kSecond;

// One thread turns finished files into requests, and the sender's thread posts them. So a server that hangs
// delays neither the recorder nor the way to the queue on disk.
class Pusher {
 public:
  Pusher(const PushOptions& options, const std::string& output)
      : endpoint_(push::Endpoint::parse(*options.url, options.protocol)),
        settings_(push::Settings::read(std::getenv)),
        queue_(output + ".queue", options.queue_kib << 10),
        sender_(endpoint_, settings_, queue_, print_warning) {}

  Pusher(const Pusher&) = delete;
  Pusher& operator=(const Pusher&) = delete;

  ~Pusher() {
    files_.close();
    await_converter();
  }

  recorder::FinishedFiles& files() { return files_; }

  void finish() {
    if (!has_started_) return;
    const push::Counts counts = sender_.finish(kPushGrace);
    std::string text = fmt::format("pushed {} to {}", count_text(counts.sent, "profile"), endpoint_.address);
    if (counts.dropped > 0) text += fmt::format("; dropped {}", number_text(counts.dropped));
    if (counts.waiting > 0)
      text += fmt::format("; left {} in {} for the next run", number_text(counts.waiting),
                          queue_.folder().string());
    print_notice(text);
  }

 private:
  void start() {
    has_started_ = true;
    sender_.start();
    const BlockedSignals blocked;
    converter_ = std::thread([this] {
      for (pollfd news{files_.fd(), POLLIN, 0}; !files_.is_done();) {
        poll(&news, 1, -1);
        while (const Descriptor file = files_.take()) convert(file);
      }
    });
  }

  void await_converter() {
    if (converter_.joinable()) converter_.join();
  }

  void convert(const Descriptor& file) {
    const uint64_t skipped = files_.dropped();
    sender_.drop(skipped - std::exchange(skipped_, skipped),
                 "files come faster than they can be converted; raise --rotate");
    try {
      analysis::Profile profile =
          analysis::load_recording(recorder::path_of(file), {.allocations = true, .native = true});
      if (!profile.samples.empty() || !profile.allocations.empty() || !profile.carried.empty())
        sender_.add(push::make_request(std::move(profile), endpoint_.protocol, settings_));
    } catch (const std::exception& error) {
      sender_.drop(1, error.what());
    }
    malloc_trim(0);  // The next file may be minutes away.
  }

  const push::Endpoint endpoint_;
  const push::Settings settings_;
  push::DiskQueue queue_;
  push::Sender sender_;
  recorder::FinishedFiles files_{[this] { start(); }, [this] { await_converter(); }};
  bool has_started_ = false;
  uint64_t skipped_ = 0;
  std::thread converter_;
};

}  // namespace

int run_pushing(const PushOptions& push, recorder::RecordOptions options,
                const std::function<int(const recorder::RecordOptions&)>& record) {
  if (!push.url) return record(options);
  std::optional<Pusher> pusher;
  try {
    namespace fs = std::filesystem;
    if (fs::exists(options.output) && !fs::is_regular_file(options.output))
      throw Error(fmt::format("--push reads each file back, and {} is no file", options.output));
    pusher.emplace(push, options.output);
  } catch (const std::exception& error) {
    print_notice(error.what());
    return kRecorderFailed;
  }
  options.rotation.finished = &pusher->files();
  const int status = record(options);
  pusher->finish();
  return status;
}

}  // namespace jitscope::cli
