// Bytes as numbers, and numbers as text.
import { _ } from "./elements.js";

const SMALL_FLOATS = {
  // The bits of the exponent and of the fraction, and the bias.
  f16: [5, 10, 15], bf16: [8, 7, 127], e4m3: [4, 3, 7], e5m2: [5, 2, 15], e4m3_fnuz: [4, 3, 8], e5m2_fnuz: [5, 2, 16],
};
const GETTERS = {
  f32: "getFloat32", f64: "getFloat64", i8: "getInt8", i16: "getInt16", i32: "getInt32", i64: "getBigInt64",
  u8: "getUint8", u16: "getUint16", u32: "getUint32", u64: "getBigUint64", bool: "getUint8", pointer: "getBigUint64",
  hex: "getUint32",
};

export function bytesOf(hex) {
  const bytes = new Uint8Array(hex.length / 2);
  for (let i = 0; i < bytes.length; i++) bytes[i] = parseInt(hex.substr(2 * i, 2), 16);
  return bytes;
}

export function lanesOf(hex) {
  const bytes = bytesOf(hex);
  return Array.from({ length: 64 }, (_, lane) => lane).filter(lane => (bytes[lane >> 3] >> (lane & 7)) & 1);
}

export function sizeOf(kind) {
  return { bool: 1, pointer: 8, hex: 4 }[kind] ?? (kind[0] === "e" ? 1 : kind.replace(/\D/g, "") / 8);
}

function smallFloat(bits, kind) {
  const [exponentBits, fractionBits, bias] = SMALL_FLOATS[kind];
  const sign = bits >> (exponentBits + fractionBits) ? -1 : 1;
  const exponent = (bits >> fractionBits) & (2 ** exponentBits - 1);
  const fraction = (bits & (2 ** fractionBits - 1)) / 2 ** fractionBits;
  if (kind.endsWith("fnuz") ? bits === 0x80 : kind === "e4m3" && (bits & 0x7f) === 0x7f) return NaN;
  if (!/^e4|fnuz/.test(kind) && exponent === 2 ** exponentBits - 1) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? 1 + fraction : 2 * fraction) * 2 ** (exponent - bias);
}

export function numberAt(bytes, at, kind) {
  const data = new DataView(bytes.buffer, bytes.byteOffset);
  if (kind in SMALL_FLOATS) return smallFloat(sizeOf(kind) === 2 ? data.getUint16(at, true) : bytes[at], kind);
  return data[GETTERS[kind]](at, true);
}

// The engines fill with this pattern whatever nothing has written.
export function isPoison(bytes, at, size) {
  return size > 1 && bytes.subarray(at, at + size).every((byte, i) => byte === (i % 2 ? 0x7f : 0xff));
}

export function numberText(value, kind) {
  if (kind === "bool") return value > 1 ? _("unset") : String(Boolean(value));
  if (kind === "hex" || (kind === "u64" && value >= 2n ** 31n)) return `0x${value.toString(16)}`;
  if (typeof value === "bigint" || /^[iu]/.test(kind)) return String(value);
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "NaN" : value > 0 ? "inf" : "-inf";
  const size = Math.abs(value);
  if (size && (size < 1e-3 || size >= 1e7)) return value.toExponential(2).replace("+", "");
  return String(size >= 1e4 ? Math.round(value) : Number(value.toPrecision(4)));
}

export function textAt(bytes, at, kind) {
  return isPoison(bytes, at, sizeOf(kind)) ? _("unset") : numberText(numberAt(bytes, at, kind), kind);
}

// A register has no type. Small integers and floats of ordinary size are told apart by their bits.
export function likelyKind(words) {
  const isSmall = word => word < 2 ** 24 || word >= 2 ** 32 - 2 ** 24;
  const isFloat = word => !word || Math.abs(((word >>> 23) & 255) - 127) < 40 || (word & 0x7fffffff) === 0x7f800000;
  const known = words.filter(word => word !== 0x7fff7fff);
  const floats = known.filter(isFloat).length;
  const small = known.filter(isSmall).length;
  return 2 * Math.max(floats, small) < known.length ? "hex" : small >= floats ? "i32" : "f32";
}
