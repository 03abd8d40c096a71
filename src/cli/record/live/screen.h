#pragma once

// Takes over the terminal, and gives it back as it was: when the object goes, at Ctrl-Z, and at any signal
// that ends the process and can be caught. A process has at most one.

#include <span>
#include <string>

#include "base/descriptor.h"

namespace jitscope::cli {

class Screen {
 public:
  struct Size {
    size_t rows = 0;
    size_t columns = 0;
  };

  // Whether standard output is a terminal that can be drawn on, and we are its foreground job.
  static bool is_possible();

  // It borrows the descriptors. `keys` may be empty. Signals that have a handler by now keep it.
  Screen(const Descriptor& output, const Descriptor& keys);
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  // It becomes readable when the screen needs a draw(), because it was resized or the job went on.
  int damage_fd() const { return damage_.get(); }

  // False while the job is in the background, where it must neither draw nor read keys.
  bool is_shown() const;

  Size size() const;

  // Lines that do not fit are cut. The line at `highlighted` is drawn in reverse.
  void draw(std::span<const std::string> lines, size_t highlighted);

 private:
  Descriptor damage_;
};

}  // namespace jitscope::cli
