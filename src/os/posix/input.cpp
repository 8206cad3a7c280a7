#include "os/input.hpp"

#include <fcntl.h>
#include <iconv.h>

#include "os/files_internal.hpp"
#include "os/posix/descriptor.hpp"
#include "os/process.hpp"

namespace gpuready::os {

Result<> read_in_pieces(const std::optional<std::string>& path, const PieceReader& take) {
  const std::string name = path.value_or(say("standard input").str());
  const internal::Descriptor file(path ? open(path->c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                                       : dup(STDIN_FILENO));
  if (!file) return internal::cannot_read(name);
  std::string buffer(mebibyte / 16, '\0');
  for (;;) {
    TRY(check_interrupt());
    if (!internal::is_readable(file.get())) continue;
    const ssize_t count = read(file.get(), buffer.data(), buffer.size());
    if (count == 0) return {};
    if (count < 0 && errno != EINTR && errno != EAGAIN) return internal::cannot_read(name);
    if (count > 0) TRY(take({buffer.data(), static_cast<std::size_t>(count)}));
  }
}

std::optional<std::string> from_code_page(std::string_view bytes, int page) {
  const std::string name = "CP" + std::to_string(page);
  iconv_t converter = iconv_open("UTF-8", name.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  constexpr std::string_view undefined = "\uFFFD";
  std::string input(bytes);
  std::string text(bytes.size() * undefined.size(), '\0');
  char* from = input.data();
  char* to = text.data();
  std::size_t left = input.size();
  std::size_t room = text.size();
  while (iconv(converter, &from, &left, &to, &room) == static_cast<std::size_t>(-1) && left > 0 &&
         room >= undefined.size()) {
    to += undefined.copy(to, undefined.size());
    room -= undefined.size();
    ++from;
    --left;
  }
  iconv_close(converter);
  text.resize(text.size() - room);
  return text;
}

}  // namespace gpuready::os
