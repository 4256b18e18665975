"""What every stage needs: errors, notices, progress, parallel work, and the names of genes and subtypes."""
