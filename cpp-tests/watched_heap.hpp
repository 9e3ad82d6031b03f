// A host's allocator that counts, and can keep to a budget.
#pragma once

#include <algorithm>
#include <atomic>
#include <new>

#include "support.hpp"

namespace support {

// It is installed for as long as it lives, so every handle must go before it does.
class WatchedHeap {
public:
    WatchedHeap() {
        auto options = defaults(uf_allocator_options_init);
        options.allocate = [](size_t size, size_t alignment, void* user) -> void* {
            auto& heap = *static_cast<WatchedHeap*>(user);
            if (heap.held + size > heap.budget) return nullptr;
            heap.peak = std::max(heap.peak.load(), heap.held += size);
            heap.traffic_ += size;
            return operator new (size, std::align_val_t{alignment});
        };
        options.deallocate = [](void* block, size_t size, size_t alignment, void* user) {
            static_cast<WatchedHeap*>(user)->held -= size;
            static_cast<WatchedHeap*>(user)->traffic_ += size;
            operator delete (block, std::align_val_t{alignment});
        };
        options.user = this;
        EXPECT_OK(uf_set_allocator(&options));
    }
    WatchedHeap(const WatchedHeap&) = delete;
    WatchedHeap& operator=(const WatchedHeap&) = delete;
    ~WatchedHeap() { EXPECT_OK(uf_set_allocator(nullptr)); }

    // The bytes that `work` allocates and frees, which stand in for the time that it spends on tables.
    template <class Work>
    size_t traffic_of(const Work& work) {
        const size_t before = traffic_;
        work();
        return traffic_ - before;
    }

    std::atomic<size_t> budget{SIZE_MAX};
    std::atomic<size_t> held{0};
    std::atomic<size_t> peak{0};

private:
    std::atomic<size_t> traffic_{0};
};

}  // namespace support
