package sqlrelay.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Fetches and deciphers one instance's passwords. Every method throws {@link IllegalArgumentException} with a message
 * for the file's author.
 */
record Secrets(Section instance, Path folder, Map<String, String> environment) {
    private static final int LONGEST_FILE = 65_536;
    private static final int AES_BLOCK = 16;

    /** What is written in place, in the file that {@code [name]} names, or in the environment variable. */
    Optional<String> fetch(Optional<String> written, Optional<String> variable) {
        if (variable.isEmpty()) {
            return written.map(this::fetch);
        }
        if (written.filter(text -> !text.isEmpty()).isPresent()) {
            throw new IllegalArgumentException("both password and passwordenv are given; keep one");
        }
        String value = environment.getOrDefault(variable.get(), "");
        if (value.isEmpty()) {
            throw new IllegalArgumentException(
                    "the environment variable " + variable.get() + " is not set; set it to the password");
        }
        return Optional.of(value);
    }

    String fetch(String written) {
        if (!StoredPassword.namesFile(written)) {
            return written;
        }
        Path file = instance.find(Settings.PASSWORD_PATH)
                .map(Path::of)
                .orElse(folder)
                .resolve(written.substring(1, written.length() - 1));
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(LONGEST_FILE + 1);
            String secret = text(bytes).replaceAll("^\\uFEFF|[\r\n]++\\z", "");
            if (secret.isEmpty()
                    || bytes.length > LONGEST_FILE
                    || secret.lines().count() > 1) {
                throw new IllegalArgumentException("the password file " + file + " must hold the password on one line");
            }
            return secret;
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "can't read the password file " + file + ": " + ConfigFiles.reason(e), e);
        }
    }

    StoredPassword login(String stored, Optional<String> encryptionId) {
        if (encryptionId.isEmpty()) {
            return StoredPassword.parse(stored);
        }
        String module = encryption(encryptionId.get()).get(Settings.ENCRYPTION_MODULE);
        return module.equals("rot") || module.equals("aes128")
                ? StoredPassword.ofClear(decipher(stored, encryptionId.get()))
                : StoredPassword.ofDigest(module, stored);
    }

    String decipher(String stored, String encryptionId) {
        Section encryption = encryption(encryptionId);
        String module = encryption.get(Settings.ENCRYPTION_MODULE);
        return switch (module) {
            case "rot" -> rotateBack(stored, encryption.get(Settings.ROT_COUNT));
            case "aes128" -> decrypt(stored, fetch(encryption.get(Settings.AES_KEY)));
            default ->
                throw new IllegalArgumentException(module
                        + " can't be reversed, and the database needs the password itself; use aes128 or [file]");
        };
    }

    private Section encryption(String id) {
        return instance.children(Elements.PASSWORD_ENCRYPTION).stream()
                .filter(each -> each.get(Settings.ENCRYPTION_ID).equals(id) && each.get(Settings.ENCRYPTION_ENABLED))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("no enabled <passwordencryption> has the id "
                        + Names.quoted(id) + "; add one, or remove passwordencryptionid"));
    }

    private static String rotateBack(String stored, int count) {
        char[] characters = stored.toCharArray();
        for (int i = 0; i < characters.length; i++) {
            for (String range : new String[] {"az", "AZ", "09"}) {
                char first = range.charAt(0);
                char last = range.charAt(1);
                if (characters[i] >= first && characters[i] <= last) {
                    characters[i] = (char) (first + Math.floorMod(characters[i] - first - count, last - first + 1));
                }
            }
        }
        return new String(characters);
    }

    /** The stored form is hexadecimal: the IV, then the password under AES-128 in CBC mode. */
    private static String decrypt(String stored, String hexKey) {
        if (!hexKey.strip().matches("\\p{XDigit}{32}")) {
            throw new IllegalArgumentException("the aes128 key must be 32 hexadecimal digits");
        }
        try {
            byte[] bytes = HexFormat.of().parseHex(stored.strip());
            Cipher cipher = Cipher.getInstance("AES/CBC/PKCS5Padding");
            cipher.init(
                    Cipher.DECRYPT_MODE,
                    new SecretKeySpec(HexFormat.of().parseHex(hexKey.strip()), "AES"),
                    new IvParameterSpec(Arrays.copyOf(bytes, AES_BLOCK)));
            String clear = text(cipher.doFinal(bytes, AES_BLOCK, bytes.length - AES_BLOCK));
            if (clear.isEmpty()) {
                throw new GeneralSecurityException("nothing follows the IV");
            }
            return clear;
        } catch (GeneralSecurityException | CharacterCodingException | IllegalArgumentException e) {
            throw new IllegalArgumentException("the password does not decrypt with its aes128 key; check both", e);
        }
    }

    private static String text(byte[] bytes) throws CharacterCodingException {
        return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    }
}
