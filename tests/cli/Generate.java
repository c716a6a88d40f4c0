import java.io.File;
import org.apache.avro.Schema;
import org.apache.avro.compiler.specific.SpecificCompiler;
import org.apache.avro.generic.GenericData;

/** What avro-maven-plugin does in the example's pom. The arguments are a folder to write to, then .avsc files. */
class Generate {
    public static void main(String[] arguments) throws Exception {
        for (int i = 1; i < arguments.length; i++) {
            var compiler = new SpecificCompiler(new Schema.Parser().parse(new File(arguments[i])));
            compiler.setStringType(GenericData.StringType.String);
            compiler.compileToDestination(null, new File(arguments[0]));
        }
    }
}
