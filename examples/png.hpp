// Writes a PNG file without compressing it, so that the sample needs no image library.
#pragma once

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>

namespace png {

inline std::string big_endian(uint32_t value) {
    return {char(value >> 24U), char(value >> 16U), char(value >> 8U), char(value)};
}

inline std::string chunk(const std::string& type_and_data) {
    uint32_t crc = ~0U;
    for (const char byte : type_and_data) {
        crc ^= static_cast<uint8_t>(byte);
        for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1U) ^ (0xEDB88320U * (crc & 1U));
    }
    return big_endian(static_cast<uint32_t>(type_and_data.size() - 4)) + type_and_data + big_endian(~crc);
}

// `rgb` has three bytes a pixel, from the top left. A row is one stored block, so it may have up to 21,844 pixels.
inline bool write(const char* path, uint32_t width, uint32_t height, const std::string& rgb) {
    std::string data = "IDAT\x78\x01";
    uint32_t sum = 1, sum_of_sums = 0;
    for (size_t y = 0; y < height; ++y) {
        const std::string row = '\0' + rgb.substr(y * width * 3, size_t{width} * 3);
        const size_t size = row.size();
        data += {char(y + 1 == height), char(size), char(size >> 8U), char(~size), char(~size >> 8U)};
        data += row;
        for (const char byte : row) {
            sum = (sum + static_cast<uint8_t>(byte)) % 65521;
            sum_of_sums = (sum_of_sums + sum) % 65521;
        }
    }
    std::ofstream file(path, std::ios::binary);
    file << "\x89PNG\r\n\x1a\n"
         << chunk("IHDR" + big_endian(width) + big_endian(height) + std::string{8, 2, 0, 0, 0})
         << chunk(data + big_endian(sum_of_sums << 16U | sum)) << chunk("IEND");
    file.close();
    return !file.fail();
}

}  // namespace png
