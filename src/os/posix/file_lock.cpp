#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <condition_variable>
#include <csignal>
#include <mutex>
#include <thread>

#include "base/value.hpp"
#include "os/files.hpp"
#include "os/files_internal.hpp"
#include "os/machine.hpp"
#include "os/posix/descriptor.hpp"

// flock is the lock. But a cluster may mount NFS with nolock or local_lock, or Lustre with
// localflock or noflock, and then it holds on one machine only, or not at all. So on a network's
// file system the holder also makes a claim: a file that only one can create, and that it keeps
// touching. A claim that nobody touches any more is from a process that was killed.
namespace gpuready::os {
namespace {

constexpr std::chrono::seconds time_between_touches(10);
constexpr std::time_t life_of_claim = 60;

bool is_on_network(int file) {
  // The magic numbers of NFS, Lustre, GPFS, BeeGFS, Ceph, PanFS, SMB, SMB2 and FUSE.
  constexpr std::array<std::uint32_t, 9> kinds = {0x6969,     0x0BD00BD0, 0x47504653,
                                                  0x19830326, 0x00C36400, 0xAAD7AAEA,
                                                  0xFF534D42, 0xFE534D42, 0x65735546};
  struct statfs system {};
  return fstatfs(file, &system) == 0 && has(kinds, static_cast<std::uint32_t>(system.f_type));
}

/// By the file server's clock, which every machine shares.
std::time_t time_of(int file) {
  struct stat status {};
  return fstat(file, &status) == 0 ? status.st_mtime : 0;
}

bool is_abandoned(const std::string& claim, int lock, bool has_flock) {
  const internal::Descriptor file(open(claim.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return errno == ENOENT;
  const Value holder = parse_json(start_of_file(claim)).value_or(Value());
  if (const auto process = holder["process"].count();
      process && holder["host"].text() == host_name()) {
    if (has_flock || (kill(static_cast<pid_t>(*process), 0) != 0 && errno == ESRCH)) return true;
  }
  futimens(lock, nullptr);
  return time_of(lock) - time_of(file.get()) > life_of_claim;
}

class Claim {
 public:
  Claim(std::string path, internal::Descriptor file, internal::Descriptor lock)
      : path_(std::move(path)),
        file_(std::move(file)),
        lock_(std::move(lock)),
        toucher_([this] { keep_touching(); }) {}
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;

  ~Claim() {
    {
      const std::lock_guard guard(mutex_);
      is_over_ = true;
    }
    over_.notify_one();
    toucher_.join();
    // While this process was suspended, another may have taken its place.
    struct stat own {};
    struct stat there {};
    const bool is_own = fstat(file_.get(), &own) == 0 && stat(path_.c_str(), &there) == 0 &&
                        own.st_ino == there.st_ino;
    // NFS would keep a file that is still open under another name.
    file_ = internal::Descriptor();
    if (is_own) unlink(path_.c_str());
  }

 private:
  void keep_touching() {
    // Ctrl-C must reach the thread that waits for it.
    sigset_t signals;
    sigfillset(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    std::unique_lock guard(mutex_);
    while (!over_.wait_for(guard, time_between_touches, [this] { return is_over_; }))
      futimens(file_.get(), nullptr);
  }

  std::string path_;
  internal::Descriptor file_;
  internal::Descriptor lock_;
  std::mutex mutex_;
  std::condition_variable over_;
  bool is_over_ = false;
  std::thread toucher_;
};

}  // namespace

Result<std::optional<FileLock>> FileLock::try_take(const std::string& path) {
  TRY(make_folders(parent_path(path)));
  // NFS grants an exclusive lock only on a file that is open for writing.
  internal::Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!file) return internal::cannot_write(path);
  const bool has_flock = flock(file.get(), LOCK_EX | LOCK_NB) == 0;
  if (!has_flock && errno == EWOULDBLOCK) return std::nullopt;
  FileLock lock;
  if (has_flock && !is_on_network(file.get())) {
    lock.handle_ = std::make_shared<internal::Descriptor>(std::move(file));
    return lock;
  }

  const std::string claim = path + ".claim.lock";
  const auto create = [&] {
    return internal::Descriptor(open(claim.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  };
  internal::Descriptor made = create();
  if (!made && errno == EEXIST) {
    if (!is_abandoned(claim, file.get(), has_flock)) return std::nullopt;
    unlink(claim.c_str());
    made = create();
    if (!made && errno == EEXIST) return std::nullopt;
  }
  if (!made) return internal::cannot_write(claim);
  // On a full disk it stays empty, and still holds.
  internal::write_all(
      made.get(),
      to_json_text(Value::object(
          {{"gpuready", "claim"}, {"format", 1}, {"host", host_name()}, {"process", getpid()}})));
  fsync(made.get());
  lock.handle_ = std::make_shared<Claim>(claim, std::move(made), std::move(file));
  return lock;
}

}  // namespace gpuready::os
