package dev.lakeward.ingest.cli;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.RelationProvider;
import org.apache.spark.sql.sources.TableScan;
import org.apache.spark.sql.types.StructType;

/** A data source whose first scan meets the id 1 twice, as if its row had moved meanwhile. Later scans meet it once. */
public final class ChangingSource implements RelationProvider {
    @Override
    public BaseRelation createRelation(SQLContext context, scala.collection.immutable.Map<String, String> options) {
        return new Scans(context);
    }

    private static final class Scans extends BaseRelation implements TableScan {
        private final SQLContext context;
        private int scans;

        Scans(SQLContext context) {
            this.context = context;
        }

        @Override
        public SQLContext sqlContext() {
            return context;
        }

        @Override
        public StructType schema() {
            return StructType.fromDDL("id int");
        }

        @Override
        public RDD<Row> buildScan() {
            List<Integer> ids = new ArrayList<>(scans++ == 0 ? List.of(1, 2, 1) : List.of(1, 2));
            return JavaSparkContext.fromSparkContext(context.sparkContext())
                    .parallelize(ids, ids.size())
                    .map(id -> RowFactory.create(id))
                    .rdd();
        }
    }
}
