package dev.gemel.cli;

import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** An option's number of lines. */
final class Limit implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String given) {
        if (!given.matches("[1-9]\\d{0,5}")) {
            throw new TypeConversionException("'" + given + "' is not a number from 1 to 999999");
        }
        return Integer.valueOf(given);
    }
}
