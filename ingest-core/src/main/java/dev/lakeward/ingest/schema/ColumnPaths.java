package dev.lakeward.ingest.schema;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Finds and changes the fields that paths such as {@code address.zip} name. A path passes through arrays and the values of maps. */
public final class ColumnPaths {
    /** Picks a type for a place that two schemas both have, and where they are not both structs, arrays or maps. */
    @FunctionalInterface
    public interface TypeChoice {
        DataType choose(String path, DataType own, DataType other);
    }

    private ColumnPaths() {}

    /** The fields, in which each that the others have too gets the chosen type. */
    public static StructType retyped(StructType fields, StructType others, TypeChoice choice) {
        return (StructType) retyped(fields, others, "", choice);
    }

    public static StructType without(StructType fields, Collection<String> paths) {
        DataType result = fields;
        for (String path : paths) {
            result = change(result, path, field -> Optional.empty());
        }
        return (StructType) result;
    }

    public static StructType retyped(StructType fields, Map<String, DataType> types) {
        DataType result = fields;
        for (Map.Entry<String, DataType> entry : types.entrySet()) {
            result = change(result, entry.getKey(), field -> Optional.of(Names.field(field.name(), entry.getValue())));
        }
        return (StructType) result;
    }

    /** The fields at these paths, and those that hold them. */
    public static StructType only(StructType fields, Collection<String> paths) {
        return (StructType) only((DataType) fields, paths);
    }

    /** The path of every field, at any depth. */
    public static List<String> all(DataType type) {
        if (type instanceof ArrayType array) {
            return all(array.elementType());
        }
        if (type instanceof MapType map) {
            return all(map.valueType());
        }
        List<String> paths = new ArrayList<>();
        for (StructField field : type instanceof StructType struct ? struct.fields() : new StructField[0]) {
            paths.add(field.name());
            all(field.dataType()).forEach(inner -> paths.add(field.name() + "." + inner));
        }
        return paths;
    }

    /** Whether one of the paths names this field, or one that holds it. */
    public static boolean covers(Collection<String> paths, String path) {
        Set<String> folded = paths.stream().map(Names::fold).collect(toSet());
        for (String above = path; !above.isEmpty(); above = above.substring(0, Math.max(0, above.lastIndexOf('.')))) {
            if (folded.contains(Names.fold(above))) {
                return true;
            }
        }
        return false;
    }

    /** The top-level fields under their new names. */
    public static StructType renamed(StructType fields, Map<String, String> renames) {
        StructField[] renamed = fields.fields().clone();
        renames.forEach((field, column) -> {
            int place = Names.indexOf(fields, field);
            if (place >= 0) {
                renamed[place] = new StructField(column, renamed[place].dataType(), true, renamed[place].metadata());
            }
        });
        return new StructType(renamed);
    }

    private static DataType retyped(DataType own, DataType other, String path, TypeChoice choice) {
        if (own instanceof StructType struct && other instanceof StructType others) {
            Map<String, Integer> places = Names.index(others);
            StructField[] fields = struct.fields().clone();
            for (int i = 0; i < fields.length; i++) {
                String name = fields[i].name();
                // Another engine's table may have two columns whose names differ only in their signs.
                boolean isAligned =
                        i < others.size() && others.fields()[i].name().equals(name);
                int place = isAligned ? i : places.getOrDefault(Names.fold(name), -1);
                if (place >= 0) {
                    DataType type = retyped(
                            fields[i].dataType(),
                            others.fields()[place].dataType(),
                            path.isEmpty() ? name : path + "." + name,
                            choice);
                    fields[i] = new StructField(name, type, fields[i].nullable(), fields[i].metadata());
                }
            }
            return new StructType(fields);
        }
        if (own instanceof ArrayType array && other instanceof ArrayType others) {
            return new ArrayType(
                    retyped(array.elementType(), others.elementType(), path, choice), array.containsNull());
        }
        if (own instanceof MapType map && other instanceof MapType others) {
            return new MapType(
                    map.keyType(), retyped(map.valueType(), others.valueType(), path, choice), map.valueContainsNull());
        }
        return choice.choose(path, own, other);
    }

    private static DataType only(DataType type, Collection<String> paths) {
        if (type instanceof ArrayType array) {
            return new ArrayType(only(array.elementType(), paths), array.containsNull());
        }
        if (type instanceof MapType map) {
            return new MapType(map.keyType(), only(map.valueType(), paths), map.valueContainsNull());
        }
        List<StructField> kept = new ArrayList<>();
        Set<String> whole = paths.stream().map(Names::fold).collect(toSet());
        for (StructField field : type instanceof StructType struct ? struct.fields() : new StructField[0]) {
            String name = Names.fold(field.name());
            List<String> inside = paths.stream()
                    .filter(path -> path.contains(".")
                            && Names.fold(StringUtils.substringBefore(path, "."))
                                    .equals(name))
                    .map(path -> StringUtils.substringAfter(path, "."))
                    .toList();
            DataType inner = whole.contains(name) ? field.dataType() : only(field.dataType(), inside);
            if (!isHollow(inner)) {
                kept.add(new StructField(field.name(), inner, field.nullable(), field.metadata()));
            }
        }
        return new StructType(kept.toArray(StructField[]::new));
    }

    /** The field on the way to a path that has no fields inside it, such as text, so that the path can never exist. */
    public static Optional<String> blockingField(StructType fields, String path, boolean keysOfMapsAreFields) {
        DataType type = fields;
        String[] steps = StringUtils.split(path, '.');
        for (int i = 0; i < steps.length && !has(fields, path); i++) {
            while (type instanceof ArrayType || (type instanceof MapType && !keysOfMapsAreFields)) {
                type = type instanceof ArrayType array ? array.elementType() : ((MapType) type).valueType();
            }
            if (type instanceof MapType || type instanceof NullType) {
                return Optional.empty();
            }
            if (!(type instanceof StructType struct)) {
                return Optional.of(String.join(".", Arrays.copyOf(steps, i)));
            }
            type = Names.find(struct, steps[i]).map(StructField::dataType).orElse(DataTypes.NullType);
        }
        return Optional.empty();
    }

    public static Optional<DataType> typeOf(StructType fields, String path) {
        List<DataType> found = new ArrayList<>();
        change(fields, path, field -> {
            found.add(field.dataType());
            return Optional.of(field);
        });
        return found.stream().findFirst();
    }

    public static boolean has(StructType fields, String path) {
        return !without(fields, List.of(path)).equals(fields);
    }

    /** A field whose own name has a dot, such as {@code user.email}, is the column {@code user_email}. Its name finds it too. */
    private static DataType change(DataType type, String path, Function<StructField, Optional<StructField>> change) {
        if (type instanceof ArrayType array) {
            return new ArrayType(change(array.elementType(), path, change), array.containsNull());
        }
        if (type instanceof MapType map) {
            return new MapType(map.keyType(), change(map.valueType(), path, change), map.valueContainsNull());
        }
        if (!(type instanceof StructType struct)) {
            return type;
        }
        String whole = Names.fold(path);
        String first = path.contains(".") ? Names.fold(StringUtils.substringBefore(path, ".")) : null;
        List<StructField> fields = new ArrayList<>();
        for (StructField field : struct.fields()) {
            String name = Names.fold(field.name());
            if (name.equals(whole)) {
                change.apply(field).ifPresent(fields::add);
            } else if (name.equals(first)) {
                DataType inner = change(field.dataType(), StringUtils.substringAfter(path, "."), change);
                // No format stores a struct with no fields.
                if (!isHollow(inner)) {
                    fields.add(new StructField(field.name(), inner, field.nullable(), field.metadata()));
                }
            } else {
                fields.add(field);
            }
        }
        return new StructType(fields.toArray(StructField[]::new));
    }

    private static boolean isHollow(DataType type) {
        if (type instanceof ArrayType array) {
            return isHollow(array.elementType());
        }
        if (type instanceof MapType map) {
            return isHollow(map.valueType());
        }
        return type instanceof StructType struct && struct.isEmpty();
    }
}
